package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/collect"
)

func TestAHeadingSettlesFundOrStock(t *testing.T) {
	for file, want := range map[string]string{
		"基金代码,风险等级\n000333,R2\n110022,R4\n1,R3\n":             "of000333 of110022 of000001",
		"基金代码,风险等级\n510300,R3\n180502,R3\nsz000333,R3\n":      "sh510300 sz180502 sz000333",
		"Fund Code,rating\n161725,R4\n":                       "sz161725 of161725",
		"产品代码,基金名称,风险等级\n000333,某债券A,R2\n":                    "of000333",
		"证券代码,证券简称,风险等级\n000001,平安银行,中高风险\n000021,某某混合A,R3\n": "sz000001 of000021",
		"代码,类型,风险等级\n000100,债券型,R1\n000333,股票,R3\n":           "of000100 sz000333",
		"代码,基金风险等级\n000409,R4\n":                              "of000409",
		"股票代码,风险等级\n000333,R3\n000001,R3\n":                   "sz000333 sz000001",
		"证券代码,风险等级\n000333,R3\n110022.OF,R3\n":                "sz000333 of110022",
	} {
		ratings, err := ratingsIn(strings.NewReader(file))
		require.NoError(t, err, file)
		assert.Equal(t, want, strings.Join(collect.Map(ratings, symbolOf), " "))
	}
	_, err := ratingsIn(strings.NewReader("股票代码,风险等级\n700,R3\n"))
	require.ErrorContains(t, err, "fewer than six digits")
}
