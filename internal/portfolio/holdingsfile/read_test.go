package holdingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/tabular/table"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// positionsIn reads a file as one person's.
func positionsIn(content []byte) (f *file, positions []portfolio.Position, err error) {
	opened, err := table.Open(bytes.NewReader(content), table.Limits{})
	if err != nil {
		return nil, nil, err
	}
	defer opened.Close()
	if f, err = newFile(opened.Sheets); err != nil {
		return nil, nil, err
	}
	var records []record
	readErr := f.records(func(r record) error {
		if f.report(r) {
			records = append(records, r)
		}
		return nil
	})
	slices.SortFunc(records, byPersonAndInstrument)
	err = f.statements(spool.Of(records), true, func(s portfolio.Statement) error {
		positions = s.Positions
		return nil
	})
	return f, positions, errors.Join(readErr, err)
}

// holdingsIn gives one person's positions as "code quantity@cost", then the lines skipped.
func holdingsIn(content string) (string, error) {
	f, positions, err := positionsIn([]byte(content))
	if err != nil {
		return "", err
	}
	if f.rowErrors.Count > 0 {
		return "", f.rowErrors.Refusal(table.ErrNothingImported)
	}
	var found []string
	for _, p := range positions {
		text := fmt.Sprint(p.Symbol, " ", p.Quantity)
		if p.Cost.Valid {
			text += "@" + p.Cost.Decimal.String()
		}
		found = append(found, text)
	}
	slices.Sort(found)
	for _, remark := range f.skipped.First() {
		found = append(found, fmt.Sprint("skip ", remark.Line))
	}
	return strings.Join(found, ", "), nil
}

var layouts = map[string]struct{ content, want string }{
	"同花顺": {
		"证券代码\t证券名称\t股份余额\t股份可用\t当前持仓\t参考成本价\t盈亏比例(%)\t交易市场\t股东代码\n" +
			"510300\t沪深300ETF\t800\t700\t1,000\t4.500\t0.81%\t沪A\tA123456789\n000001\t平安银行\t200\t200\t200\t-1.25\t--\t深A\t0123456789\n" +
			"SHRQ88\t标准券\t5\t5\t5\t0\t0\t沪A\tA123456789\n00700\t腾讯控股\t100\t100\t100\t400\t0\t沪港通\tA123456789\n",
		"sh510300 1000@4.5, sz000001 200@-1.25, skip 4, skip 5",
	},
	"通达信 statement": {
		"人民币: 余额:10.00  可用:10.00  参考市值:5000.00  资产:5010.00\n--------------------\n\n" +
			"编号  证券代码  证券名称  证券数量  可卖数量  成本价  当前价  股东代码\n" +
			"1  000725  京东方Ａ  1000.00  500.00  4.1000  4.2000  0123456789\n2  204001  GC001  10.00  0.00  100.0000  1.5000  A123456789\n合计  1010.00\n",
		"sz000725 1000@4.1, skip 6, skip 7",
	},
	"通达信 list": {
		"代码\t名称\t涨幅%\t成本价\t证券数量\n600519\t贵州茅台\t1.20\t--\t100\n600000\t浦发银行\t--\t--\t0\n999999\t上证指数\t0.10\t--\t--\n#数据来源:通达信\n",
		"sh600000 0, sh600519 100, skip 3, skip 4, skip 5",
	},
	"formulas": {
		"=\"证券代码\"\t=\"证券名称\"\t=\"股票余额\"\t\n=\"000973\"\t=\"佛塑科技\"\t300\t\n=\"799999\"\t=\"登记指定\"\t1\t\n", "sz000973 300, skip 3",
	},
	"HTML": {"<table><tr><td>股票代码<td>持股数量<tr><td>600519<td>100<tr><td>000973<td>200</table>", "sh600519 100, sz000973 200"},
	"lost zeros": {
		"code,name,quantity\n1,平安银行,100\n973.0,,200\n700,腾讯控股,100\n9868,小鹏汽车-W,100\n00005,,400\n700,模塑科技,300\n",
		"sz000001 100, sz000700 300, sz000973 200, skip 4, skip 5, skip 6",
	},
	"funds among shares": {
		"代码,名称,数量\n000001,华夏成长混合,10.5\n000001,平安银行,100\n110022.OF,,1.25\n113050,南银转债,10\n161725,白酒LOF,100\n",
		"of000001 10.5, of110022 1.25, sh113050 10, sz000001 100, sz161725 100",
	},
	"lots":            {"代码,持仓数量(手)\n510300,10\n113050,2\n", "sh113050 20, sh510300 1000"},
	"ten thousands":   {"代码,持仓数量（万股）,总成本(万元)\n510300,1.5,6.75\n", "sh510300 15000@4.5"},
	"units in cells":  {"代码,数量\n510300,1.2万\n600519,3手\n000001,100股\n", "sh510300 12000, sh600519 300, sz000001 100"},
	"two accounts":    {"code,quantity,cost\n510300,100,4\nSH510300,300,5\n600519,1,9\n600519,1,\n", "sh510300 400@4.75, sh600519 2"},
	"vague cost":      {"代码,数量,持仓成本\n510300,1000,4500\n", "sh510300 1000"},
	"thousands":       {"code\tquantity\n510300\t1,000\n", "sh510300 1000"},
	"decimal commas":  {"code;quantity;cost\n510300;1.000;4,5\n", "sh510300 1000@4.5"},
	"cash and totals": {"名称,代码,数量\n现金,,900\n沪深300ETF,510300,100\n股票合计,,100\n", "sh510300 100, skip 2, skip 4"},
}

func TestLayoutsInEveryEncoding(t *testing.T) {
	for name, layout := range layouts {
		for _, saved := range []encoding.Encoding{unicode.UTF8, simplifiedchinese.GBK, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
			content, err := saved.NewEncoder().String(layout.content)
			require.NoError(t, err)
			got, err := holdingsIn(content)
			assert.NoError(t, err, name)
			assert.Equal(t, layout.want, got, name)
		}
	}
}

func TestFundAccountWorkbook(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "使用说明"))
	_, err := book.NewSheet("持有信息")
	require.NoError(t, err)
	for i, row := range [][]string{
		{"投资者公募基金持有信息"},
		{"姓名", "示例", "证件号码", "11010119900101001X"},
		{"序号", "基金代码", "基金名称", "基金账户", "持有份额", "资产情况\n（结算币种）", "结算币种"},
		{"1", "000001", "华夏成长", "980012345678", "1,000.25", "900.00", "人民币"},
		{"2", "000001", "华夏成长", "980012345679", "0.50", "0.45", "人民币"},
		{"3", "519674", "银河创新", "980012345679", "7", "30.00", "人民币"},
		{"4", "510300", "沪深300ETF", "980012345679", "100", "465.30", "人民币"},
		{"5", "000055", "广发纳指美元", "980012345679", "9", "9.00", "美元"},
		{"总记录数", "5"},
		{"说明：仅供参考"},
	} {
		require.NoError(t, book.SetSheetRow("持有信息", fmt.Sprint("A", i+1), &row))
	}
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	got, err := holdingsIn(saved.String())
	require.NoError(t, err)
	assert.Equal(t, "of000001 1000.75, of519674 7, sh510300 100, skip 8, skip 9, skip 10", got)
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "empty",
		"stock_symbol,weight\nSH600519,40\n": "weights",
		"证券代码,可用余额\n510300,100\n":                    "sellable",
		"成交日期,证券代码,股票余额\n20260105,510300,100\n":      "trades",
		"代码,数量(可用)\n510300,100\n":                    "unit",
		"代码,数量,成本价(港币)\n510300,100,4\n":              "not yuan",
		"code,quantity\nsh000001,100\n":              "line 2: this is an index",
		"code,quantity\n000300,100\n":                "index",
		"code,name,quantity\n000905,中证500,100\n":     "index",
		"code,name,quantity\n110022,易方达消费,100\n":     "110022.OF",
		"code,quantity\n000001,10.55\n":              "000001.OF",
		"code,market,quantity\n600519,深A,100\n":      "does not fit",
		"code,quantity\n510300,-5\n510500,\n,7\n":    "line 4: the code is missing",
		"code,quantity\n510300,1\nsh600519;100\n":    "line 3: the quantity is missing",
		"code,quantity,cost\n510300,1,000\n":         "split",
		"code;quantity;cost\n510300;100;4,653\n":     "thousands or decimals",
		"code;quantity\n510300;1.000\n":              "thousands or decimals",
		"code,quantity\n510300,11010119900101001X\n": "not a number",
		"code,quantity\n510300,110101199001010011\n": "13 digits",
		"code,quantity\n11010119900101001X,100\n":    "line 2",
	} {
		_, err := holdingsIn(content)
		if assert.ErrorContains(t, err, want, content) {
			assert.NotContains(t, err.Error(), "19900101")
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, layout := range layouts {
		f.Add([]byte(layout.content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		_, positions, _ := positionsIn(content)
		for _, position := range positions {
			require.Regexp(t, `^(sh|sz|bj|of)\d{6}$`, position.Symbol)
			require.False(t, position.Quantity.IsNegative())
		}
	})
}
