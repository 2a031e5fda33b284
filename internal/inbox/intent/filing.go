package intent

var (
	// filingItem is a report, or something that one states.
	filingItem = anyOf(
		`[年季中财]报|年度报告|报表|招股书|业绩(?:快报|预告|[是有]?多少|增[长速])|营收|营业[总额收利成]|收入|净利|利润|毛利|扣非|净亏`,
		`现金流|负债|[总净]资产|每股|roe|eps|研发[费投支]|[销管财][售理务]费用|存货|应收|商誉|合同负债|货币资金|审计`,
		`主营|主要(?:业务|客户|产品|风险)|风险因素|前[五十]大|[大控]股股?东|员工[人总]?数|多少员工|分红(?:方案|预案|多少)|分了?多少红`,
		`(?:去年|前年|\d年|季度|半年)[赚亏]了?多少`,
	)
	// asksOfPrice takes a report only as the background of a question on the stock.
	asksOfPrice = anyOf(`股价|[涨跌]停|[大暴][涨跌]|走势|市值|(?:能|可以|该|要|值得)(?:不[能该要])?[买卖拿涨跌进]|[加减补清]仓|抄底|持有|会[涨跌]`)
)

func (m message) asksOfFiling() bool { return m.has(filingItem) && !m.has(asksOfPrice) }

// AsksOfFiling reports whether text asks for something that a company's report has, whichever company that is.
func AsksOfFiling(text string) bool { return newMessage(text, nil).asksOfFiling() }
