# The Chinese for the audit log's details, which are hashed and so are kept in English, without a key. A line's
# key is the format that printed the English, with only %s, %d and %q, and .Arg1 is what its first verb printed.
# A test checks that the source still has the words of each format. Notes and errors are in causes.yaml.

"failed": "服务出错"
"refused; %s": "被拒绝：{{refusal .Arg1}}"
"refused; from %s": "被拒绝，来自 {{.Arg1}}"
"from %s": "来自 {{.Arg1}}"
"from %q to %q": '从 {{or .Arg1 "无"}} 改为 {{or .Arg2 "无"}}'
"%s from %q to %q": '{{term .Arg1}}，{{period .Arg2 .Arg3}}'
"name=%s licence=%s": '姓名：{{or .Arg1 "—"}}，登记编号：{{or .Arg2 "—"}}'
"role=%s user_id=%s disabled=%s": '角色：{{term .Arg1}}{{with .Arg2}}，测试接收人：{{.}}{{end}}{{if eq .Arg3 "true"}}，已停用{{end}}'
"test of %s to %d named": "{{term .Arg1}}，试发给 {{.Arg2}} 位员工"
"%s to some subscribers": "{{term .Arg1}}，发给部分订阅者"
"%s to %d named": "{{term .Arg1}}，发给指定的 {{.Arg2}} 人"
"%s to %s": '{{term .Arg1}}，发给{{if eq .Arg2 "subscribers"}}全部订阅者{{else}} {{.Arg2}}{{end}}'
"%s %s in %s": "{{.Arg2}} {{term .Arg1}}，时段 {{.Arg3}}"
"rejected by %s": "原由 {{actor .Arg1}} 驳回"
"%d listed, %d changed": "共 {{.Arg1}} 条，变更 {{.Arg2}} 条"
"%d added, %d changed, %d removed": "新增 {{.Arg1}} 项，变更 {{.Arg2}} 项，移除 {{.Arg3}} 项"
"%d people": "{{.Arg1}} 人"
"%d clients: %s": "{{.Arg1}} 位客户：{{.Arg2}}"
"%s, benchmark %s, commission %s, tiers [%s]": '{{.Arg1}}，基准 {{.Arg2}}，佣金费率 {{.Arg3}}，服务等级：{{or .Arg4 "不限"}}'
"%s, benchmark %s, commission %s, tiers [%s], rule %s": '{{.Arg1}}，基准 {{.Arg2}}，佣金费率 {{.Arg3}}，服务等级：{{or .Arg4 "不限"}}，规则：{{.Arg5}}'
"%s moved %s": "{{.Arg1}} 涨跌 {{.Arg2}}"
"%s moved %s, %s": "{{.Arg1}} 涨跌 {{.Arg2}}，{{reword .Arg3}}"
"%d buttons; %d replies, %d added and %d updated; %d tags; %d notes": "{{.Arg1}} 个按钮；{{.Arg2}} 条回复，其中新增 {{.Arg3}} 条、更新 {{.Arg4}} 条；{{.Arg5}} 个标签；{{.Arg6}} 条说明"
"format=%s from=%s to=%s side=%s reason=%s": '{{term .Arg1}}，{{period .Arg2 .Arg3}}{{with .Arg4}}，{{term .}}{{end}}{{with .Arg5}}，原因代码：{{.}}{{end}}'
"format=%s from=%s to=%s side=%s reason=%s audience=%s": '{{term .Arg1}}，{{period .Arg2 .Arg3}}{{with .Arg4}}，{{term .}}{{end}}{{with .Arg5}}，原因代码：{{.}}{{end}}，客群：{{.Arg6}}'
"format=%s from=%s min_messages=%d clients_only=%s audience=%s": '{{term .Arg1}}{{with .Arg2}}，自 {{.}} 起{{end}}，至少收到 {{.Arg3}} 条{{if eq .Arg4 "true"}}，仅客户{{end}}{{with .Arg5}}，客群：{{.}}{{end}}'
"%s; pushes cancelled: %d; messages now unknown: %d": "{{reword .Arg1}}；取消了 {{.Arg2}} 个推送，{{.Arg3}} 条消息的结果改记为未知"
"%s, taken at %s": "{{.Arg1}}，备份于 {{.Arg2}}"
"batch %s, replacing valid codes: %s; %d clients: %s": '批次 {{printf "%.8s" .Arg1}}{{if eq .Arg2 "true"}}，取代了仍有效的绑定码{{end}}；{{.Arg3}} 位客户：{{.Arg4}}'
"batch %s; %d codes": '批次 {{printf "%.8s" .Arg1}}，{{.Arg2}} 个绑定码'
"%s; %d bytes; sha256 %s": '{{term (print "import." .Arg1)}}，{{.Arg2}} 字节，校验和 {{printf "%.8s" .Arg3}}'
"preview of import %s": '导入 {{printf "%.8s" .Arg1}} 的预览'
"%s sha256:%s": "清单校验和：{{.Arg2}}"
"problems found: %d": "发现 {{.Arg1}} 个问题"
"/api/%s": "接口 /api/{{.Arg1}}"
"nothing changed": "没有变更"
"added without terms": "新增客户"
"shown": "显示"
"hidden": "隐藏"
"in place": "就地恢复"
"will_return": "愿意恢复接收"
"no_answer": "未联系上"
"declined": "不愿再接收"
"wrong_details": "联系方式有误"
