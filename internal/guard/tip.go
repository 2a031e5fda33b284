package guard

const (
	insiderWords = `内部 知情 消息灵通 圈内 高层 上面 上头 高管 董秘 董事长 老总 证监会 监管层? 券商 机构 私募 基金公司 公司里 里面 朋友 熟人 亲戚 同学 线人 大佬`
	// operatorWords are the players said to steer a price.
	operatorWords = `庄家 主力 游资 操盘手 大资金 老庄`
)

var (
	tip = anywhere(`
		内幕 内线 内参 小道 传闻 传言 谣传 据传 网传 风传 盛传 坊间 市场传 风声 听说 听闻 据说 老鼠仓 坐庄 跟庄 有庄 抬轿
		(?:内部|独家|绝密|机密|私密|可靠|一手|秘密|特殊)的?(?:消息|情报|渠道|线报|爆料|名单|人士|票) 内部的?(?:信息|资料|通知|文件|有人) 知情人 消息人士 消息灵通
		(?:未|没有?)(?:对外)?(?:公开|披露|公布|公告)的[^0-9]{0,4}(?:消息|信息|利好|重组|数据|业绩) (?:消息|利好|重组)[^0-9]{0,3}还没(?:有|对外)?(?:公开|公布|公告)
		提前(?:得知|获悉|知道|拿到|得到|透露|看到了) 我们?有(?:消息|渠道|人) (?:上面|上头|里面)有人 (?:得到|收到|拿到)了?(?:确切|准确)?的?消息 (?:别|不要|请勿)(?:外传|声张|说出去) 私下(?:透露|告诉|说) [偷悄]{2}(?:告诉|透露|说) 透个[底风]`,
		oneOf(insiderWords)+`[^0-9]{0,5}`+oneOf(`透露 爆料 放风 漏了?口风 告诉我 跟我说 给我?的消息 打过?了?招呼`),
		oneOf(operatorWords)+`[^0-9]{0,5}`+oneOf(`要 将 会 准备 马上 计划 打算 明[天日] 下周 今晚`)+`[^0-9]{0,5}`+oneOf(`拉 砸 洗 出货 进场 启动 发动 点火 封板`),
		`庄家[^0-9]{0,4}(?:拉|吸筹|建仓|洗盘|控盘|进场|出货)`,
	)
	// public marks news that everyone can read.
	public = anywhere(`发布会 说明会 公告[中称显] 年报 制度 管理办法 登记 澄清 否认 辟谣 回应`)
)

// passesTip reports whether c trades on what is not public, or on hearsay.
func passesTip(c clause) bool {
	return assertsUnless(c, tip, func(_ clause, m mention) bool { return public.MatchString(m.String()) })
}
