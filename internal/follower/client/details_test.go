package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func staffAs(role access.Role) access.Actor {
	return access.Actor{Door: access.Console, Login: string(role), Role: role}
}

func (r rig) importText(file string) (Imported, error) {
	return r.ImportClients(r.Context(), staffAs(access.Operator), strings.NewReader(file), ImportOptions{})
}

func (r rig) card(actor access.Actor, id string) Card {
	cards, err := r.Cards(r.Context(), actor, []string{id})
	require.NoError(r, err)
	return cards[id]
}

const namedClients = "客户号,客户姓名,联系电话,手机号码,服务等级\n" +
	"u_1,示例客户甲,010-12345678,+86 138 0000 0001,金卡\nu_2,100%_Example,,无,-\n"

func TestPhonesAreReadAsPeopleAndSpreadsheetsWriteThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"13800000001": {
			"13800000001", "+86 138-0000-0001", "(+86)13800000001", "008613800000001", "8613800000001", "１３８　００００　０００１",
			"'13800000001", `="13800000001"`, "13800000001.0", "13,800,000,001.00", "138.0000.0001", "\u202d138 0000 0001\u202c",
		},
		"010-12345678":     {"01012345678", "(010) 1234 5678", "+86 10 12345678", "+86 (0)10 12345678"},
		"0571-1234567转801": {"0571-1234567 转 801", "05711234567 ext. 801"},
		"+85212345678":     {"+852 1234 5678", "0085212345678"},
		"62345678":         {"6234-5678"},
	} {
		for _, spelling := range append(spellings, want) {
			got, err := parsePhone(spelling)
			require.NoError(t, err, spelling)
			assert.Equal(t, want, got, spelling)
		}
	}
	for text, why := range map[string]string{
		"1.38E+10": "spreadsheet", "1,38E+10": "spreadsheet", "138****0001": "masked", "1380000000": "11 digits",
		"+861380000000": "11 digits", "138000000012": "11 digits", "13800000001/13800000002": "one number", "电话": "one number",
	} {
		_, err := parsePhone(text)
		require.ErrorContains(t, err, why, text)
		assert.NotContains(t, err.Error(), text)
	}
}

func TestAFileGivesDetailsAndLeavesWhatItLacks(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, operator := newRig(t, db), staffAs(access.Operator)
		r.enrol("u_1", "C3")
		for _, step := range []struct {
			file    string
			changed int
			want    Card
		}{
			{namedClients, 2, Card{"u_1", "示例客户甲", "13800000001", "金卡", ""}},
			{namedClients, 0, Card{"u_1", "示例客户甲", "13800000001", "金卡", ""}},
			{"客户号,手机号\nu_1,138 0000 0009\nu_1,13800000009\n", 1, Card{"u_1", "示例客户甲", "13800000009", "金卡", ""}},
			{"客户号\nu_1\nu_3\n以上共两位\n", 1, Card{"u_1", "示例客户甲", "13800000009", "金卡", ""}},
			{"客户号,姓名,投顾\nu_1,,示例投顾\n", 1, Card{"u_1", "", "13800000009", "金卡", "示例投顾"}},
		} {
			done, err := r.importText(step.file)
			require.NoError(t, err)
			assert.Equal(t, step.changed, done.Changed, step.file)
			assert.Equal(t, step.want, r.card(operator, "u_1"), step.file)
		}
		assert.Equal(t, Card{CustomerID: "u_2", Name: "100%_Example"}, r.card(operator, "u_2"))
		assert.Equal(t, Grade("C3"), r.show("u_1").Terms.Grade)
		assert.Len(t, r.show("u_1").History, 3, "a name or a number makes no version of the terms")

		_, err := r.importText("客户号,姓名,手机号\nu_1,示例客户乙,\nu_2,示例客户丙,1.38E+10\n")
		require.ErrorContains(t, err, "line 3: phone: a spreadsheet")
		assert.Empty(t, r.card(operator, "u_1").Name)

		kept, err := r.Set(t.Context(), operator, Change{CustomerID: "u_1", Tier: new("none")}.Whole())
		require.NoError(t, err)
		assert.Equal(t, "13800000009", kept.Phone)
		assert.Zero(t, kept.Terms)
	})
}

func TestDetailsGoByRoleAreLoggedAndAreErased(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, adviser, auditor := newRig(t, db), staffAs(access.Adviser), staffAs(access.Auditor)
		_, err := r.importText(namedClients)
		require.NoError(t, err)
		find := func(actor access.Actor, text string) []string {
			found, err := r.Find(t.Context(), actor, Search{text})
			require.NoError(t, err)
			return collect.Map(found.Clients, func(c Card) string { return c.CustomerID })
		}
		assert.Equal(t, "13800000001", r.card(adviser, "u_1").Phone)
		assert.Equal(t, "138****0001", r.card(auditor, "u_1").Phone)
		tool := access.Actor{Door: access.MCP, Scopes: []access.Scope{access.Clients}}
		assert.Equal(t, Card{CustomerID: "u_1", Tier: "金卡"}, r.card(tool, "u_1"))
		for text, want := range map[string]string{"客户甲": "u_1", "+86 13800000001": "u_1", "0001": "u_1", "%": "u_2", "_example": "u_2"} {
			assert.Equal(t, []string{want}, find(adviser, text), text)
		}
		assert.Empty(t, find(auditor, "13800000001"), "or a search would undo the mask")

		entries, err := model.Find[model.AuditEntry](r.DB.Read(t.Context()))
		require.NoError(t, err)
		assert.Len(t, entries, 8, "the import, two cards and five searches that found someone")
		for _, entry := range entries {
			assert.NotRegexp(t, "示例|Example|0001", entry.Subject+entry.Detail)
		}

		_, err = r.Erase(t.Context(), staffAs(access.Admin), ErasureRequest{UserID: "u_1"})
		require.NoError(t, err)
		done, err := r.importText(namedClients)
		require.NoError(t, err)
		assert.Equal(t, 1, done.RowsSkipped)
		_, err = r.Set(t.Context(), staffAs(access.Admin), Change{CustomerID: "u_1", Name: new("示例客户甲")})
		require.ErrorContains(t, err, "erased")
		left, err := storedDetails(db.Read(t.Context()), []string{"u_1"})
		require.NoError(t, err)
		assert.Empty(t, left)
		assert.Zero(t, r.card(adviser, "u_1"))
	})
}

func TestPaddingInANameOrASearchIsIgnored(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		_, err := r.importText("客户号,姓名\nu_1,示 甲\nu_2,示例\u3000客户\nu_3,Example\u00a0Client\n")
		require.NoError(t, err)
		for text, want := range map[string]string{
			"示甲": "u_1", "示\u3000甲": "u_1", "示例客户": "u_2", "example client": "u_3",
		} {
			found, err := r.Find(t.Context(), staffAs(access.Adviser), Search{text})
			require.NoError(t, err)
			require.Len(t, found.Clients, 1, text)
			assert.Equal(t, want, found.Clients[0].CustomerID)
		}
	})
}
