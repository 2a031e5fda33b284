package holdingsfile

import (
	"regexp"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

// lastShenzhenMainBoard ends the range of Shenzhen stocks whose codes start with zeros.
const lastShenzhenMainBoard = "003999"

var (
	// hongKongCode has a leading zero and is still short of six digits, or is marked as vendors mark it.
	hongKongCode = regexp.MustCompile(`(?i)^(?:0\d{3,4}` +
		`|(?:(?:rt?_)?hk(?:ex|g|se)?|sehk|xhkg|h|116\.)[.:_ -]*\d{1,6}` +
		`|\d{1,6}[.:_ -]*(?:hk(?:ex|g|se)?|sehk|xhkg)(?: equity)?)$`)
	// hongKongMarker ends no name on Shenzhen's main board, whose codes a padded one looks like.
	hongKongMarker = regexp.MustCompile(`(?i)-[SWBR]{1,3}$`)
	// hongKongName has one of that exchange's markers, or is longer than the mainland's four characters.
	hongKongName = regexp.MustCompile(`(?i)-[SWBR]{1,3}$|H股|港股|\(H\)|^\p{Han}{5,}$`)
)

// hongKongShares are widely held through Stock Connect. Cut or padded to another
// length, only the name tells their codes from Shenzhen's.
var hongKongShares = map[string]string{
	"5": "汇丰", "175": "吉利", "386": "中国石", "388": "香港交易所", "700": "腾讯", "728": "中国电信", "762": "中国联通",
	"857": "中国石油", "883": "中国海", "939": "建设银行", "941": "中国移动", "981": "中芯国际", "992": "联想",
	"1024": "快手", "1088": "中国神华", "1211": "比亚迪", "1288": "农业银行", "1299": "友邦", "1398": "工商银行",
	"1810": "小米", "2015": "理想", "2020": "安踏", "2318": "中国平安", "2628": "中国人寿", "2899": "紫金", "3690": "美团",
	"3968": "招商银行", "3988": "中国银行", "9618": "京东", "9988": "阿里", "9992": "泡泡玛特", "9999": "网易",
	"1": "长和", "16": "新鸿基", "27": "银河娱乐", "267": "中信股份", "291": "华润啤酒", "688": "中国海外", "788": "中国铁塔",
	"966": "中国太平", "998": "中信银行", "1093": "石药", "1109": "华润置地", "1171": "兖矿", "1177": "中国生物",
	"1336": "新华保险", "1339": "中国人民", "1378": "中国宏桥", "1658": "邮储银行", "1801": "信达生物", "1816": "中广核",
	"1919": "中远海控", "2208": "金风科技", "2269": "药明", "2313": "申洲", "2319": "蒙牛", "2328": "中国财险", "2331": "李宁",
	"2333": "长城汽车", "2338": "潍柴动力", "2359": "药明", "2388": "中银香港", "2600": "中国铝业", "2601": "中国太保",
	"3328": "交通银行", "3993": "洛阳钼业",
}

// isForeign reports whether anything in the row says that it is listed in Hong Kong or abroad. The code and the name
// outweigh a mainland market, since Stock Connect shares are held in Shanghai and Shenzhen accounts.
func (c instrumentCells) isForeign() bool {
	known, listed := hongKongShares[strings.TrimLeft(c.digits(), "0")]
	return c.venue() == abroad || hongKongCode.MatchString(c.code) ||
		listed && strings.HasPrefix(c.name, known) ||
		strings.HasPrefix(c.digits(), "00") && hongKongMarker.MatchString(c.name)
}

// isLikelyHongKong reports whether a short code cannot well be a Shenzhen stock or a fund that lost its zeros.
func (c instrumentCells) isLikelyHongKong() bool {
	venue := c.venue()
	switch {
	case !c.lostZeros(), venue == offExchange, market.IsFundName(c.name):
		return false
	case venue == string(market.Shanghai), c.padded() > lastShenzhenMainBoard:
		return true
	}
	return hongKongName.MatchString(c.name) && !strings.HasSuffix(c.name, "公司") || c.zerosKept && venue == ""
}

// named adds the row's code and name to the reason for skipping it.
func (c instrumentCells) named(reason skipReason) error {
	code := c.code
	if longNumber.MatchString(code) {
		code = ""
	}
	return skipReason{fault.Say("row_skipped_instrument",
		"%.60s: %v", strings.TrimSpace(code+" "+c.name), reason.error)}
}
