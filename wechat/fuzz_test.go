package wechat

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// FuzzFitField checks that a fitted value is short enough, on one line, and
// stays as it is when a send checks it again, and that no figure changes.
func FuzzFitField(f *testing.F) {
	for _, seed := range []string{
		"沪深300ETF 📈\n维持持有，中证500ETF建议减仓", "510300、５１０５００ 159915,512880,588000", "2026-06-30T07:40:00Z~16:00", "￥1,200.50", "持有",
	} {
		f.Add(seed)
	}
	digits := func(s string) string { return regexp.MustCompile(`[^0-9.]`).ReplaceAllString(ungroup(oneLine(s)), "") }
	f.Fuzz(func(t *testing.T, value string) {
		for key, longest := range map[string]int{
			"thing1": 20, "keyword1": 20, "const1": 20, "character_string1": 32, "number1": 32, "amount1": 17, "phrase1": 10, "time1": 41,
		} {
			fitted, err := FitField(key, value)
			if err != nil {
				continue
			}
			require.NotEmpty(t, fitted, key)
			require.LessOrEqual(t, len(utf16.Encode([]rune(fitted))), longest, key)
			require.False(t, strings.ContainsFunc(fitted, unicode.IsControl), key)
			_, err = checkFields(map[string]string{key: fitted})
			require.NoError(t, err)
			if key == "number1" || key == "amount1" {
				require.Equal(t, digits(value), digits(fitted), key)
			}
		}
	})
}

// FuzzSplitText checks that every part can be posted, and that only line breaks are lost.
func FuzzSplitText(f *testing.F) {
	f.Add("甲乙\n丙\n\n丁戊己\u2028😀\xe6 "+strings.Repeat("涨", 40), uint8(0))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		limit := 24 + int(room)
		parts := SplitText(text, limit)
		var joined strings.Builder
		for i, part := range parts {
			require.LessOrEqual(t, len(part), limit)
			require.Equal(t, cleanText(part), part)
			if len(cleanText(text)) > limit {
				part = strings.TrimPrefix(part, partLabel(i+1, len(parts)))
			}
			joined.WriteString(part)
		}
		require.Equal(t, strings.ReplaceAll(cleanText(text), "\n", ""), strings.ReplaceAll(joined.String(), "\n", ""))
	})
}

// FuzzMenu checks that a valid menu is still the same valid menu when WeChat gives it back.
func FuzzMenu(f *testing.F) {
	f.Add("[{name: 收盘, key: A}, {name: 我的, sub_button: [{name: 官网, type: view, url: 'https://example.com/?a&b'}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		var buttons []Button
		if yaml.Unmarshal([]byte(text), &buttons) != nil || ValidateMenu(buttons) != nil {
			return
		}
		sent, err := encode(Typed(buttons))
		require.NoError(t, err)
		var returned []Button
		require.NoError(t, json.Unmarshal(sent, &returned))
		require.NoError(t, ValidateMenu(returned))
		require.True(t, SameMenu(buttons, returned))
	})
}

// FuzzTokenReply checks that a token can stand in a URL's query, and that a refusal quotes nothing.
func FuzzTokenReply(f *testing.F) {
	for _, seed := range []string{
		`{"data": {"accessToken": "T", "expires_at": "2026-06-30 16:00:00"}}`, `{"token": "T", "ttl": "1e400"}`, `{"errcode": 40001}`, strings.Repeat("t", 24),
	} {
		f.Add([]byte(seed))
	}
	refusal := regexp.MustCompile(`^the token service [a-z ]+(-?\d+[a-z ]*)?$`)
	f.Fuzz(func(t *testing.T, reply []byte) {
		granted, err := readTokenReply(reply, time.Unix(1_782_805_200, 0))
		if err != nil {
			require.Regexp(t, refusal, err.Message)
			return
		}
		require.Regexp(t, namedToken, granted.value)
		require.True(t, granted.lifetime >= 0 && granted.lifetime <= maxTokenLifetime, granted.lifetime)
	})
}
