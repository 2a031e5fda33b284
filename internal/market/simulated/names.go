package simulated

import (
	"context"

	"wxadvisor/internal/market"
)

// stockNames lets a demo be asked about well-known stocks by name.
var stockNames = map[market.Symbol]string{
	"sh600000": "浦发银行", "sh600028": "中国石化", "sh600030": "中信证券", "sh600031": "三一重工", "sh600036": "招商银行",
	"sh600276": "恒瑞医药", "sh600309": "万华化学", "sh600519": "贵州茅台", "sh600809": "山西汾酒", "sh600887": "伊利股份",
	"sh600900": "长江电力", "sh600941": "中国移动", "sh601012": "隆基绿能", "sh601088": "中国神华", "sh601166": "兴业银行",
	"sh601288": "农业银行", "sh601318": "中国平安", "sh601398": "工商银行", "sh601857": "中国石油", "sh601888": "中国中免",
	"sh601899": "紫金矿业", "sh601939": "建设银行", "sh601988": "中国银行", "sh603259": "药明康德", "sh603288": "海天味业",
	"sh688256": "寒武纪", "sh688981": "中芯国际", "sz000001": "平安银行", "sz000002": "万科A", "sz000063": "中兴通讯",
	"sz000333": "美的集团", "sz000568": "泸州老窖", "sz000651": "格力电器", "sz000725": "京东方A", "sz000858": "五粮液",
	"sz002230": "科大讯飞", "sz002415": "海康威视", "sz002594": "比亚迪", "sz300059": "东方财富", "sz300750": "宁德时代",
}

// Instruments implements market.Directory.
func (*Source) Instruments(context.Context) (instruments []market.Instrument, _ error) {
	for symbol, name := range stockNames {
		instruments = append(instruments, market.Instrument{Symbol: symbol, Name: name})
	}
	return instruments, nil
}
