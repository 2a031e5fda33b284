# A closing push to every subscriber on weekdays. Set-up: docs/dify.md.
kind: app
version: "0.6.0"
app: {name: wxadvisor 定时收盘推送, mode: workflow, description: '每个工作日 15:40 向已订阅的客户推送收盘复盘，休市日由 wxadvisor 跳过。', icon: 📈, icon_background: '#FFFFFF'}
dependencies: []
workflow:
  features: {}
  conversation_variables: []
  environment_variables:
  - id: 2f4d699b-cac9-5e6f-a50d-dbe103bb2788
    name: WXADVISOR_URL
    description: Dify 能访问到的 wxadvisor 地址，末尾不带斜杠
    value: ""
    value_type: string
    selector: [env, WXADVISOR_URL]
  - id: efae03fb-873b-5aec-9472-ce98895b353c
    name: WXADVISOR_KEY
    description: 具有 push 权限的 API 密钥
    value: ""
    value_type: secret
    selector: [env, WXADVISOR_KEY]
  graph:
    viewport: {x: 0, y: 0, zoom: 0.7}
    nodes:
    - id: schedule
      type: custom
      position: {x: 80, y: 120}
      sourcePosition: right
      targetPosition: left
      data: {type: trigger-schedule, title: '工作日 15:40', mode: cron, cron_expression: 40 15 * * 1-5, timezone: Asia/Shanghai}
    - id: body
      type: custom
      position: {x: 400, y: 120}
      sourcePosition: right
      targetPosition: left
      data:
        type: code
        title: 组装请求
        code_language: python3
        variables: []
        outputs:
          body: {type: string}
        code: |
          import json
          from datetime import datetime, timedelta, timezone


          def main():
              # The key is the date in Shanghai, not the run id, so a second run that day finds the first one's push.
              today = datetime.now(timezone(timedelta(hours=8))).date()
              return {"body": json.dumps({
                  "audience": "subscribers",
                  "request_type": "closing",
                  "include_position": True,
                  "idempotency_key": "dify-closing-" + today.isoformat(),
              })}
    - id: push
      type: custom
      position: {x: 720, y: 120}
      sourcePosition: right
      targetPosition: left
      data:
        type: http-request
        title: 提交推送
        method: post
        url: "{{#env.WXADVISOR_URL#}}/api/v1/pushes"
        headers: ""
        params: ""
        authorization:
          type: api-key
          config:
            type: bearer
            api_key: "{{#env.WXADVISOR_KEY#}}"
        body:
          type: json
          data:
          - key: ""
            type: text
            value: "{{#body.body#}}"
        timeout: {connect: 5, read: 30, write: 10}
        retry_config: {retry_enabled: true, max_retries: 3, retry_interval: 5000}
    - id: accepted
      type: custom
      position: {x: 1040, y: 120}
      sourcePosition: right
      targetPosition: left
      data:
        type: end
        title: 已受理
        outputs:
        - variable: push
          value_selector: [push, body]
    edges:
    - id: schedule-body
      type: custom
      source: schedule
      sourceHandle: source
      target: body
      targetHandle: target
      data: {sourceType: trigger-schedule, targetType: code}
    - id: body-push
      type: custom
      source: body
      sourceHandle: source
      target: push
      targetHandle: target
      data: {sourceType: code, targetType: http-request}
    - id: push-accepted
      type: custom
      source: push
      sourceHandle: source
      target: accepted
      targetHandle: target
      data: {sourceType: http-request, targetType: end}
