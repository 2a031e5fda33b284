package holdingsfile

import (
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
)

const (
	colCode      = "code"
	colName      = "name"
	colQuantity  = "quantity"
	colCost      = "cost"
	colTotalCost = "total_cost"
	colMarket    = "market"
	colCurrency  = "currency"
	colUser      = "user_id"
)

// column describes a column by its headings. Where a file has several of them, the first listed is read.
func column(name, aliases string) table.Column {
	return table.Column{Name: name, Aliases: strings.Fields(aliases), Ranked: true, Optional: true}
}

// required is a column that every file must have.
func required(name, usual, aliases string) table.Column {
	return table.Column{Name: name, Aliases: strings.Fields(aliases), Ranked: true, Usual: usual}
}

var (
	codeColumn = required(colCode, "证券代码",
		"证券代码 股票代码 基金代码 代码 ETF代码 产品代码 证券编码 symbol ticker stock_code stock_symbol security_code ts_code fund_code")
	// Holdings that count today's trades come before settled balances.
	quantityColumn = required(colQuantity, "持仓数量", `当前持仓 实际数量 当前拥股 参考持股 持仓数量 持股数量 证券数量 拥股数量 持有数量 持有份额
		股票余额 股份余额 证券余额 库存数量 持仓份额 基金份额 持仓股数 持股数 持仓量 股数 数量 份额 持仓 qty shares units`)
	userColumn = column(colUser, "customer_id openid 客户号 客户编号 客户ID 用户ID 用户编号 client_id customer user")

	columns = []table.Column{
		codeColumn, quantityColumn,
		column(colName, "证券名称 股票名称 基金名称 名称 ETF名称 产品名称 证券简称 股票简称 基金简称 stock_name security_name fund_name"),
		column(colCost, `成本价 参考成本价 摊薄成本价 持仓成本价 成本价格 成本单价 单位成本 买入均价 持仓均价
			unit_cost cost_price avg_cost average_cost avg_price`),
		column(colTotalCost, "总成本 成本金额 成本总额 持仓总成本 持仓成本金额"),
		column(colMarket, "交易市场 市场 交易所 市场名称 交易所名称 市场代码 exchange"),
		column(colCurrency, "币种 结算币种 货币"),
		userColumn,
	}

	// These only show whether a row's cells are in their columns.
	priceColumn = column("price", "当前价 最新价 市价 参考市价 现价 最新价格 收盘价 基金净值 单位净值 最新净值 last_price current_price")
	valueColumn = column("market_value", "最新市值 参考市值 市值 证券市值 股票市值 持仓市值 当前市值 资产情况 value")

	// These are never read. They explain why a file, or its costs, cannot be.
	sellableColumn  = column("可用余额", "股份可用 可用股份 可卖数量 可用数量 可用份额 available sellable")
	weightColumn    = column("weight", "权重 仓位 占比 持仓占比 持仓比例 比例 weight% 权重% 仓位%")
	tradeColumn     = column("成交数量", "成交日期 成交价格 成交均价 买卖标志 买卖方向 业务名称 发生金额 委托数量 trade_date")
	vagueCostColumn = column("成本", "持仓成本 参考成本 买入成本 摊薄成本 当前成本 cost_basis")
)

// Columns returns the columns that are read from a file of holdings.
func Columns() []table.Column { return slices.Clone(columns) }

// explainMissingHeader improves on err where the file is of a known other kind.
func explainMissingHeader(sheets []table.Sheet, err error) error {
	for _, sheet := range sheets {
		top, _ := table.Top(sheet.Rows) // err stands if they cannot be read
		at := slices.IndexFunc(top, codeColumn.Heads)
		switch {
		case at < 0:
			continue
		case tradeColumn.Heads(top[at]):
			return top[at].Errorf("%w", errTrades)
		case sellableColumn.Heads(top[at]):
			return top[at].Errorf("%w", fault.Invalid.New("only_sellable_quantity", "",
				"only the sellable quantity is given, which leaves out today's purchases and frozen shares: export a column such as 股票余额 or 证券数量"))
		case weightColumn.Heads(top[at]):
			return top[at].Errorf("%w", fault.Invalid.New("weights_not_quantities", "",
				"the file gives weights, as a 雪球 portfolio does, and holdings need quantities: add a column named quantity or 持仓数量"))
		}
	}
	return err
}

// errTrades refuses a statement of trades, whose running balances would be summed as if they were holdings.
var errTrades = fault.Invalid.New("trades_not_holdings", "",
	"this is a list of trades, not of holdings: export the holdings (持仓 or 资金股份) instead")
