# Example Prometheus rules. docs/monitoring.md says what to do about each.
# Gauges read from the database are the same on every replica, hence max().
groups:
  - name: wxadvisor
    rules:
      # increase() misses what a process counts before its first scrape. So take the counter itself
      # while its process is younger than the window, unless an earlier process makes the increase larger.
      - record: wxadvisor:deliveries:increase1h
        expr: |
          increase(wxadvisor_deliveries_total[1h]) > wxadvisor_deliveries_total
            or (wxadvisor_deliveries_total unless on (job, instance) time() - process_start_time_seconds > 3600)
            or increase(wxadvisor_deliveries_total[1h])
      - record: wxadvisor:engine_calls:increase30m
        expr: |
          increase(wxadvisor_engine_seconds_count[30m]) > wxadvisor_engine_seconds_count
            or (wxadvisor_engine_seconds_count unless on (job, instance) time() - process_start_time_seconds > 1800)
            or increase(wxadvisor_engine_seconds_count[30m])

      - alert: WxadvisorDown
        expr: up{job="wxadvisor"} == 0 or absent(wxadvisor_build_info)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ with $labels.instance }}{{ . }} is not{{ else }}No process is{{ end }} answering."}
      - alert: WxadvisorDependencyDown
        expr: wxadvisor_dependency_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach its {{ $labels.dependency }}."}
      - alert: WxadvisorNoWorkers
        expr: max(wxadvisor_workers_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: Requests are stored and nobody works on them.}
      - alert: WxadvisorCallbacksFailing
        expr: |
          sum(rate(wxadvisor_http_request_seconds_count{route="/wechat", code!="200"}[5m]))
            / sum(rate(wxadvisor_http_request_seconds_count{route="/wechat"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of callbacks are refused or not stored."}
      - alert: WxadvisorSendsFailing
        expr: |
          sum(rate(wxadvisor_send_seconds_count{outcome!~"ok|not_following|refused|bad_user|window_closed"}[5m]))
            / sum(rate(wxadvisor_send_seconds_count[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of sends fail for reasons other than the follower's."}
      - alert: WxadvisorRepliesSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(wxadvisor_reply_seconds_bucket[10m]))) > 2
        for: 15m
        labels: {severity: warning}
        annotations: {summary: One follower in ten waits over two seconds.}
      - alert: WxadvisorEngineFailing
        expr: |
          sum(wxadvisor:engine_calls:increase30m{outcome!="ok"})
            / sum(wxadvisor:engine_calls:increase30m) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Most of the engine's answers fail or are rejected.}
      - alert: WxadvisorModelBudgetLow
        expr: |
          max(wxadvisor_model_calls{part="used"}) > 0.9 * max(wxadvisor_model_calls{part="daily"})
            or max(wxadvisor_model_calls{part="followers"}) > 0.45 * max(wxadvisor_model_calls{part="daily"})
        labels: {severity: warning}
        annotations: {summary: "Under a tenth of today's model calls, or of the followers' half, is left."}
      - alert: WxadvisorMarketSourceFailing
        expr: max by (source, part) (wxadvisor_market_source_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The latest call to {{ $labels.source }} {{ $labels.part }} failed."}
      - alert: WxadvisorPushPaused
        expr: max(wxadvisor_pushes{status="paused"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A push is paused and will expire unless it is resumed.}
      - alert: WxadvisorScheduleFailing
        expr: max(wxadvisor_schedules{state="failing"}) > 0
        labels: {severity: warning}
        annotations: {summary: The last run of a schedule failed or was missed. /console/schedules says why.}
      - alert: WxadvisorDeadJobs
        expr: max by (queue) (wxadvisor_jobs{state="dead"}) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} jobs on {{ $labels.queue }} were given up."}
      - alert: WxadvisorTapsWaiting
        expr: max(wxadvisor_jobs{queue="taps", state="due"}) > 100
        for: 2m
        labels: {severity: warning}
        annotations: {summary: Taps arrive faster than they are answered.}
      - alert: WxadvisorDeliveriesUnknown
        expr: sum(wxadvisor:deliveries:increase1h{state="unknown"}) > 100
        labels: {severity: warning}
        annotations: {summary: Many messages may or may not have arrived.}
      - alert: WxadvisorReceiptsMissing
        expr: |
          sum(wxadvisor:deliveries:increase1h{state="accepted"}) > 100
            unless sum(wxadvisor:deliveries:increase1h{channel="template", state="delivered"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: WeChat accepts templates and no receipt arrives.}
      - alert: WxadvisorQuotaLow
        expr: max(wxadvisor_quota_messages{part="available"}) < 0.1 * max(wxadvisor_quota_messages{part="daily"})
        labels: {severity: warning}
        annotations: {summary: Under a tenth of today's quota is left for pushes.}
      - alert: WxadvisorSendingStopped
        expr: max(wxadvisor_sending_stopped) == 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The stop switch has been on for half an hour.}
      - alert: WxadvisorCalendarEnding
        expr: min(wxadvisor_calendar_remaining_seconds) < 14 * 86400
        labels: {severity: warning}
        annotations: {summary: The exchange calendar ends within two weeks.}
