# The Chinese for English that code wrote and that is kept without a key: in the audit log, whose entries
# are hashed and never change, and in the notes and errors that the API gives as text. A line's key is the
# format that printed the English, with only %s, %d and %q, and .Arg1 is what its first verb printed.
# A test checks that the source still has the words of each format.

# The audit log's details.
"failed": "服务出错"
"refused; %s": "被拒绝：{{refusal .Arg1}}"
"refused; from %s": "被拒绝，来自 {{.Arg1}}"
"from %s": "来自 {{.Arg1}}"
"from %q to %q": '从 {{or .Arg1 "无"}} 改为 {{or .Arg2 "无"}}'
"%s from %q to %q": '{{term .Arg1}}，{{period .Arg2 .Arg3}}'
"name=%s licence=%s": '姓名：{{or .Arg1 "—"}}，登记编号：{{or .Arg2 "—"}}'
"role=%s user_id=%s disabled=%s": '角色：{{term .Arg1}}{{with .Arg2}}，测试接收人：{{.}}{{end}}{{if eq .Arg3 "true"}}，已停用{{end}}'
"%s to some subscribers": "{{term .Arg1}}，发给部分订阅者"
"%s to %d named": "{{term .Arg1}}，发给指定的 {{.Arg2}} 人"
"%s to %s": '{{term .Arg1}}，发给{{if eq .Arg2 "subscribers"}}全部订阅者{{else}} {{.Arg2}}{{end}}'
"%s %s in %s": "{{.Arg2}} {{term .Arg1}}，时段 {{.Arg3}}"
"replaced by %s": '由 {{printf "%.8s" .Arg1}} 取代'
"rejected by %s": "原由 {{actor .Arg1}} 驳回"
"rejected by %s; push %s is copied as %s": '原由 {{actor .Arg1}} 驳回；推送 {{printf "%.8s" .Arg2}} 已复制为 {{printf "%.8s" .Arg3}}'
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

# Pushes' notes.
"it waits for the quiet hours to end": "免打扰时段结束后发送"
"all sending is stopped": "恢复发送后继续"
"it waits for an adviser's approval": "投顾批准后发送"
"it waits for the closing prices, which are late": "收盘行情延迟，取到后发送"
"the calendar does not cover today, so it waits until the market shows trades": "交易日历不含今天，行情显示有成交后发送"
"the day's quota is spent, and the rest go when it starts again at midnight": "其余的在零点额度恢复后发送"
"the market is closed today, so nobody is sent anything": "今天休市，不会发给任何人"
"the calendar does not cover today and no source shows trades, so nobody is sent anything": "交易日历不含今天，行情源也没有成交，不会发给任何人"
"its views were rejected or withdrawn, so nothing would be sent": "观点已被驳回或撤回，不会发出任何内容"
"there is no advice to send at present, so its recipients would be failed": "目前没有可发的建议，接收人都将记为失败"
"advisers rejected all its views": "所有观点都被投顾驳回"
"an adviser rejected its text": "内容被投顾驳回"
"there was not enough data, or no usable answer from the engine": "行情数据不足，或引擎没有给出可用的结果"
"its advice went stale before everyone had their turn": "尚未轮到所有人，建议就已过时"
"the day's quota had no room for %d recipients": "当日额度不足，{{.Arg1}} 人未发送"
"%d recipients are failed or unknown": "{{.Arg1}} 人发送失败或结果未知"
"it was unfinished in a backup that was restored, and may have gone out since": "备份时它尚未结束，此后可能已经发出"

# Why a portfolio's record waits, and why a feed fails.
"%s: no market source gave its bars": "取不到 {{.Arg1}} 的日线行情"
"%s: simulated and real prices cannot be in one record": "{{.Arg1}}：模拟行情与真实行情不能记入同一份业绩记录"
"%s: its bars start only on %s": "{{.Arg1}} 的日线从 {{.Arg2}} 才开始"
"%s: its bars end on %s, and no source says that it is suspended": "{{.Arg1}} 的日线止于 {{.Arg2}}，且没有行情源显示它停牌"
"market data is unavailable": "暂时取不到行情"
"paused after recent failures": "近期多次失败，已暂停调用"

# Jobs, briefs and the model.
"its workers kept dying": "执行它的工作进程反复中断"
"no handler for jobs of kind %q": "本版本不能执行“{{.Arg1}}”这种任务"
"no reason was given": "未说明原因"
"brief.max_tokens was spent before the review": "审校之前，brief.max_tokens 就已用完"
"the model had written nothing after %d steps and %d tokens; raise brief.max_steps or brief.max_tokens": "模型用了 {{.Arg1}} 步、{{.Arg2}} 个 token 仍未写出内容：请调高 brief.max_steps 或 brief.max_tokens"
"the model's answer is longer than %d KiB": "模型的回答超过 {{.Arg1}} KiB"
"the model's answer is empty": "模型的回答是空的"
"the model wrote a tool call as text, so the tool was not called; %s": "模型把工具调用写成了文字，工具未被调用：请换用支持工具调用的模型和服务，或选择“先检索后撰写”"
"the model called no tool, so nothing it wrote rests on the filings; %s": "模型没有调用工具，所写内容没有财报依据：请换用支持工具调用的模型和服务，或选择“先检索后撰写”"
"the model ran out of tokens in mid-answer; raise llm.max_tokens": "模型回答到一半用完了 token：请调高 llm.max_tokens"
"no tool call returned a page of a filing": "没有一次工具调用返回财报页面"
"no tool call returned a page of a filing; %s answered: %s": "没有一次工具调用返回财报页面（{{.Arg1}} 的技术信息：{{.Arg2}}）"
"no statements or risks were recognised: %s": "未能识别出财务报表或风险章节：{{reword .Arg1}}"
"the critic's answer was cut off; raise llm.max_tokens": "审校的回答不完整：请调高 llm.max_tokens"
"the critic's answer is not the JSON that was asked for": "审校的回答不是要求的 JSON 格式"
"the critic's approval comes with other words, which may take it back": "审校虽表示通过，却附有其他文字，可能并非真正通过"
"llm: no answer within %s": "模型在 {{.Arg1}} 内没有回答"
"llm: the prompt exceeds the model's context": "提示词超出了模型的上下文长度"
"llm: %s": "模型调用失败（技术信息：{{.Arg1}}）"

# WeChat's answers and receipts.
"wechat: errcode %d: %s": "微信错误 {{.Arg1}}：{{reword .Arg2}}"
"wechat: errcode %d: %s (%s)": "微信错误 {{.Arg1}}：{{reword .Arg2}}（{{.Arg3}}）"
"wechat: %s": "微信调用失败：{{reword .Arg1}}"
"fetching the access token: %s": "获取 access_token 时，{{reword .Arg1}}"
"waiting for the access token: %s": "未能等到 access_token（技术信息：{{.Arg1}}）"
"WeChat rejected two access tokens in a row": "access_token 连续两次被拒绝"
"the token service %s": "令牌服务出错（技术信息：{{.Arg1}}）"
"cannot connect: %s": "无法连接（技术信息：{{.Arg1}}）"
"no answer: %s": "没有应答（技术信息：{{.Arg1}}）"
"the answer is unreadable": "无法读取应答"
"HTTP status %d": "HTTP 状态 {{.Arg1}}"
"WeChat is busy": "微信系统繁忙"
"sending too fast": "发送过快"
"the message was sent before": "这条消息已发送过"
"the access token or app_secret is not accepted": "access_token 或 app_secret 无效"
"app_id is wrong": "app_id 有误"
"app_secret is wrong": "app_secret 有误"
"app_secret is frozen": "app_secret 已被冻结"
"this server is not on the account's IP allow-list": "本服务器不在公众号的 IP 白名单中"
"the account's administrator must approve calls from this server": "须由公众号管理员确认来自本服务器的调用"
"the account has no permission for this API": "公众号没有该接口的权限"
"the account is banned from this API": "公众号的该接口已被封禁"
"the account is restricted or frozen": "公众号受限或已被冻结"
"the template id is wrong": "模板 ID 有误"
"the template is restricted": "模板已被限制使用"
"a penalty caps the account's messages": "公众号因处罚被限制发送量"
"the account's messages are under review": "公众号的消息正在接受微信审核"
"the domain is not the account's 网页授权域名": "该域名不是公众号的网页授权域名"
"the account may not use web sign-in": "公众号没有网页授权的权限"
"the sign-in code is wrong, used or expired": "授权码有误、已使用或已过期"
"the daily quota is spent": "当日调用额度已用完"
"the content counts as marketing": "内容被判定为营销"
"the content is empty or improper": "内容为空或不合规"
"the request is malformed, empty or too long": "请求格式有误、为空或过长"
"the media id is wrong or has expired": "素材编号有误或已过期"
"the file is empty or of a type that WeChat does not take": "文件为空，或微信不接受这种类型"
"the file is too large or too long": "文件过大或时长过长"
"the message's kind or card is not allowed": "消息类型或卡片不符合要求"
"a field does not match the template": "有字段与模板不符"
"the user does not follow the account": "用户未关注公众号"
"the user refuses messages": "用户拒收消息"
"the openid is not one of this account's": "OpenID 不属于本公众号"
"the user has been sent too many messages": "向该用户发送的消息过多"
"the user is on the account's blacklist": "用户在公众号的黑名单中"
"the reply window has closed or the user has left": "已过回复时限，或用户已取消关注"
"the reply allowance is spent": "可回复的条数已用完"
"a button of the menu links to another account's home page": "菜单中有按钮链接到其他公众号的主页"
"the menu is invalid": "菜单不符合要求"
"WeChat refused the request": "微信拒绝了请求"
"failed:%sblock": "回执显示用户拒收"
"failed:%sfailed": "回执显示微信系统原因"
