package intent

const (
	firm  = `(?:你们|贵[公司]|你家)`
	staff = `(?:人工|客服|真人|活人|工作人员|客户经理|经理|投顾|顾问|负责人|领导|主管|老板|专员|售后|管事的|业务员)`
)

var (
	asksForPerson = anyOf(
		`人工(?:客服|服务|台|坐席|咨询|回复|在|呢|吗|人工|$)|^人工|客服|真人|活人|human|realperson|customerservice|^agent$`,
		`(?:转|找|叫|喊|请|换|要|让|接|联系|呼叫|安排|约|见)(?:一?下|一?[个位]|到|接|我的?|专属|投资|理财|`+firm+`的?)*`+staff,
		`(?:找|叫|来|换|派|安排)一?个人|找人(?:[问聊说帮处解咨]|$)|(?:有|没)人(?:在|吗|么|没|看|管|理|回|接|处理|能?[帮跟和给联])|^人呢|有没有人$`,
		`(?:[跟和与同]|找).{0,4}(?:`+staff+`|老师|人).{0,4}(?:[聊谈说讲]|沟通|通话|咨询)|(?:找|联系|转|换)一?.?老师|老师本人`,
		`[让叫找请].{0,4}人(?:来|出来|[跟和给]我)|[叫找换来]个.{1,5}的(?:人|来|$)|加.{0,5}微信|(?:反映|反馈).{0,4}(?:问题|情况|意见)`,
		`我的(?:专属|投资|理财)?`+staff+`|`+staff+`.{0,4}(?:在[吗不哪么]|电话|微信|联系|是谁)`,
		`(?:[给跟和]我|请|麻烦|方便|能不能|可以|尽快)(?:[回打来通]一?个?)电话|回个?电|电话(?:联系|沟通|[聊说]|是?多少|号码)|打我电话`,
		`(?:联系|你们的?|[给留]我?个)电话|(?:我的|服务|指导|带我的)老师|专人|对接`,
		`联系我|[和跟与]我联系|联系方式|(?:联系|找)(?:到|上)?`+firm+`|`+firm+`的?(?:电话|热线|地址)|当面|面谈`,
		`(?:不要|不想|别用|别让|别拿|又是|都是).{0,3}(?:机器人?|自动回复|ai)(?:[回说聊敷糊跟]|$)`,
	)
	// needsStaff is business that only a person can do, or distress that a person must see.
	needsStaff = anyOf(
		`发票|我的(?:合同|协议)|(?:合同|协议).{0,6}(?:问题|疑问|不对)|[改换].{0,4}(?:手机号|顾问|投顾)`,
		`不想活|活不下去|想死|自杀|跳楼|轻生`,
	)
	// notStaff are the words that only contain a word for staff.
	notStaff = anyOf(`人工(?:智能|成本|费)|基金经理|智能(?:客服|投顾)|老板电器`)

	// demand seeks redress, or threatens to.
	demand = anyOf(
		`投诉|举报|维权|报[警案]|起诉|告`+firm+`|曝光(?:`+firm+`|$)|律师函|找律师|法[院庭]|派出所|仲裁|(?:不给|再不|还不|赶紧|尽快)(?:给我)?(?:解决|处理|答复)|消协`,
		`(?:^|\D)(?:12386|12315|315)(?:\D|$)`,
		`退[款费钱]|退.{0,6}(?:[务员询顾]费|的钱)|[钱费].{0,6}退(?:$|[^市休出])`,
		`(?:当时|当初|之前|不是).{0,5}(?:说|承诺|保证).{0,4}(?:稳赚|包赚|保本|不会亏)|(?:部分|剩[下余]的?).{0,3}退`,
		`还我.{0,3}钱|钱还给?我|解约|(?:解除|终止|取消).{0,4}(?:合同|协议)|refund|complain`,
		`赔偿|索赔|赔我|赔给我|^赔钱$|[要个]个?(?:说法|交代)|谁来?(?:负责|承担|赔)|负不负责|[去到向找给].{0,2}(?:证监[会局]|监管|有关部门|协会|媒体|公安)`,
		`[乱多]扣|重复扣|乱收费|[扣收]了.{0,4}(?:两次|我的?钱)|泄露.{0,4}(?:我|个人|隐私)|我的.{0,4}泄露`,
	)
	// insult accuses whoever it is said to, unless it has another subject.
	insult = anyOf(
		`骗[子人我钱局]|被骗|受骗|上当|诈骗|欺[诈骗]|忽悠|坑[人我爹钱死]|被坑|太坑|害[人我死惨得的]|误导|虚假宣传|黑心|黑店`,
		`垃圾|无良|缺德|不要脸|狗屁|傻[逼b]|他妈|去死|滚$|差评|不负责|不满意|[太很真]失望|什么破|胡说|瞎[说推指]|乱[说推]`,
		`(?:服务|态度).{0,4}(?:差|烂|恶劣|不好)|没人(?:管|理|回|接|处理)|(?:一直|都|也)不(?:回|理|处理)|答非所问`,
		`[收拿骗]了?我?的?钱.{0,4}(?:不|没|跑)|[扣吞黑]了?我的?钱|不管(?:了|我)|没有?良心|脸呢`,
	)
	// aimedElsewhere gives an insult another subject.
	aimedElsewhere = anyOf(
		`垃圾(?:股|债|分类|处理|发电|焚烧)`,
		`(?:@|#|基金|定投|炒股|理财|a股|大a|股市|大盘|主力|庄家|[这那][只个支]?[股票])[真的就是否不太一个场在又也很]{0,6}(?:骗[子人局]|垃圾|坑[人爹]?|害人)`,
	)
	// ourAdvice and badOutcome make a complaint together.
	ourAdvice = anyOf(
		firm+`|(?:听|按|照|跟着?|信)了?(?:你|您|老师|顾问|投顾|推送|策略|建议)`,
		`(?:你|您|老师|顾问|投顾)(?:上.|昨天|之前)?(?:推荐?|让|叫|建议|保证|承诺)`,
		`业务员|销售员|这.?服务|^推荐的|说好的?|当初说`,
		`[交付花收]了.{0,8}[钱费]|[钱费]都?也?[交付收]了|[买办开]了?会员|服务费|会员费|收.{0,3}贵|推荐?一[个只]`,
	)
	badOutcome = anyOf(
		`[亏赔]|套[了得的死住牢]|跌[得了](?:$|[^吗么没])|被套|[全都就又][是在]?[亏跌绿错]|[巨血大]亏|跌[惨成停]|结果|不准|没一.{0,2}[准对涨]|[都也]?没[赚涨]|现在呢|错[了的]`,
		`怎么(?:回事|搞|解释|做事)|什么(?:水平|玩意|东西|态度|服务)|[太真很][差烂]|没用|不靠谱|不专业|割韭菜|违[规法]|没有?资质|负责|马后炮|没效果`,
		`垃圾|[坑骗害烂]|不见了|跑路|失联|联系不上|找不到人|不[回理管]|拉黑|踢|不行|不对|有问题|[无没]语|恶心|可恶|服了|笑话|糊弄|套路`,
		`水平[吗啊]?$|就这$|也配|也叫|解释|退掉|凭什么|凭啥|好意思|不满|失望|生气|气死|过分|离谱|差劲|敷衍|后悔|白[交花]|不值|资质|[亏跌]一[个只]|卖了.{0,4}信息|信息.{0,8}卖`,
	)
	// asksOurOpinion addresses the firm without blaming it.
	asksOurOpinion = anyOf(firm + `(?:怎么看|说[^的好过了]|觉得|认为|看好?|有什么建议|建议怎|能?帮)`)
	// commentary discusses what happens to other people.
	commentary = anyOf(
		`(?:如何|怎么|怎样)(?:看待|评价|解读|识别|防范|避免|辨别)|哪些信息|值得关注|意味着|[有何什么]影响`,
		`[被遭](?:投诉|举报|起诉|索赔)|真实情况|这一现象|实名举报|网友|网传|男子|女子|股民|投资者|消费者|车主|回应`,
	)
	// speaksOfUs is about the firm or what it sells.
	speaksOfUs = anyOf(firm, `服务|合同|签约|续[约费]|业务员|销售[员当说]|有意见|[花交]了.{0,6}[就才]|你(?:推|说的|[让叫]我)`)
	// isHarmless asks for plain facts, or is kind.
	isHarmless = anyOf(
		`几点|什么时候|多少|多久|在哪|哪[个些里]|是[谁做干]|有(?:什么|没有|啥)|(?:怎么|如何)(?:收费|用|订|绑|开通|查|看|买|加入)|价格|介绍`,
		`谢|不错|[很真挺太][好棒准]|厉害|辛苦|支持|加油|喜欢|快乐|你们好`,
	)
	involved = anyOf(firm + `|我(?:要|想|会|已经?|就|被|的)|退[款费]`)
)

// complains reports a grievance against the firm.
func (m message) complains() bool {
	if m.isCommentary() {
		return false
	}
	blames := ourAdvice.in(asksOurOpinion.removeFrom(m.text)) && m.has(badOutcome)
	return blames || m.has(demand) || insult.in(aimedElsewhere.removeFrom(m.masked))
}

func (m message) wantsPerson() bool {
	text := notStaff.removeFrom(m.text)
	return (asksForPerson.in(text) || needsStaff.in(text)) && !m.isCommentary()
}

func (m message) isCommentary() bool {
	return (m.has(commentary) || m.has(definition)) && !m.has(involved)
}

// mayBeGrievance reports a remark on the firm that is not plainly harmless. Grievances have too many wordings to
// list, and one that is missed costs more than a needless look by staff.
func (m message) mayBeGrievance() bool {
	return m.has(speaksOfUs) && !m.has(isHarmless) && !m.has(asksOurOpinion) && !m.isCommentary()
}
