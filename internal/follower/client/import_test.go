package client

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestALastRowThatClearsEverythingIsNotANote(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.enrol("u_2", "C5")
		imported, err := r.ImportClients(t.Context(), access.System("test"), strings.NewReader("customer_id,grade\nu_1,C3\nu_2,\n制表：运营部,\n"), ImportOptions{})
		require.NoError(t, err)
		assert.Equal(t, Imported{Listed: 2, Changed: 2}, imported)
		assert.Empty(t, r.show("u_2").Terms.Grade)

		_, err = r.Rate(t.Context(), access.System("test"), RatingChange{Code: "sh510300", Rating: "R3"})
		require.NoError(t, err)
		imported, err = r.ImportRatings(t.Context(), access.System("test"), strings.NewReader("code,rating\nsh510300,\nExported today\n"), ImportOptions{})
		require.NoError(t, err)
		assert.Equal(t, Imported{Listed: 1, Changed: 1}, imported)
		ratings, err := r.Ratings(t.Context())
		require.NoError(t, err)
		assert.Empty(t, ratings)
	})
}

// changesIn reads a file without importing it.
func changesIn(tb testing.TB, db *model.DB, text string) (changes []Change, err error) {
	f := newTermsFile(db.Read(tb.Context()), nil)
	defer f.rows.Close()
	if err := f.open(strings.NewReader(text)); err != nil {
		return nil, err
	}
	err = f.changes(func(c listedChange) error {
		changes = append(changes, c.change())
		return nil
	})
	return changes, cmp.Or(err, refusal(&f.wrong))
}

// ratingsIn reads a file without importing it.
func ratingsIn(file io.Reader) (ratings []model.Rating, err error) {
	read, err := readRatingsFile(file, nil)
	if err = cmp.Or(err, refusal(&read.wrong)); err != nil {
		return nil, err
	}
	err = read.items(func(rating model.Rating) error {
		ratings = append(ratings, rating)
		return nil
	})
	return ratings, err
}

func TestDamagedCustomerIDsAreRefused(t *testing.T) {
	db := modeltest.Open(t)
	for _, id := range []string{"1.2E+17", "1E+17", "10001.0", `"10,001"`, "NULL", "#N/A", "310101199001011000"} {
		_, err := changesIn(t, db, "customer_id,grade\n"+id+",C3\n")
		assert.ErrorContains(t, err, "line 2", id)
	}
}

func TestImportLimits(t *testing.T) {
	full := "title\ncode,rating\n" + strings.Repeat("sh510300,1\n", MaxRatingsRows)
	_, err := ratingsIn(strings.NewReader(full))
	require.NoError(t, err)
	_, err = ratingsIn(strings.NewReader(full + "sh510300,1\n"))
	require.ErrorContains(t, err, "more than 200000 rows")

	file := &testenv.Endless{Text: strings.Repeat("u,C1\n", 1000)}
	_, err = ratingsIn(file)
	require.ErrorContains(t, err, "larger than 33554432 bytes")
	assert.EqualValues(t, MaxRatingsBytes+1, file.Given())
}

func FuzzImportClients(f *testing.F) {
	f.Add("customer_id,agreement,agreement_from,agreement_until,grade,grade_until,adviser\nu_1,A-1,2026/1/2,13/02/2027,C3 稳健型,46500,王\n")
	f.Add("客户号\t风险等级\nu_1\tc1\nu_1\t1\n2\t\n")
	db := modeltest.Open(f)
	f.Fuzz(func(t *testing.T, text string) {
		changes, err := changesIn(t, db, text)
		require.True(t, err == nil || fault.Invalid.Is(err), err)
		seen := map[string]bool{}
		for _, change := range changes {
			terms, err := change.applyTo(model.ClientTerms{})
			require.NoError(t, err)
			require.True(t, follower.ValidUserID(terms.CustomerID) && !seen[terms.CustomerID])
			require.True(t, 0 <= terms.Grade && terms.Grade <= 5)
			seen[terms.CustomerID] = true
		}
	})
}

func FuzzImportRatings(f *testing.F) {
	f.Add("code,rating\n510300,R3(中风险)\n110022.OF,2\nsh510500,\n")
	f.Fuzz(func(t *testing.T, text string) {
		ratings, err := ratingsIn(strings.NewReader(text))
		require.True(t, err == nil || fault.Invalid.Is(err), err)
		for _, rating := range ratings {
			symbol, err := market.ParseSymbol(rating.Symbol)
			require.NoError(t, err)
			require.EqualValues(t, symbol, rating.Symbol)
			require.True(t, 0 <= rating.Risk && rating.Risk <= 5)
		}
	})
}

func TestAnErasedClientsRowsAreSkippedByEveryImport(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, actor := newRig(t, db), access.System("test")
		r.enrol("u_2", "C5")
		_, err := r.Erase(t.Context(), actor, ErasureRequest{UserID: "u_2"})
		require.NoError(t, err)
		imported, err := r.ImportClients(t.Context(), actor, strings.NewReader("customer_id,grade\nu_2,C1\nu_2,none of them\nu_1,C3\nu_1,3\n"), ImportOptions{})
		require.NoError(t, err)
		assert.Equal(t, []int{1, 1, 2, 2}, []int{imported.Listed, imported.Changed, imported.RowsSkipped, imported.Skipped[0].Line})
		assert.EqualValues(t, "C5", r.show("u_2").Terms.Grade)

		file := strings.NewReader("openid,customer_id,opt_in\noA,u_1,yes\noB,u_2,yes\n")
		mapped, err := follower.Import(t.Context(), db, actor, file, follower.ImportOptions{Wall: r.Wall})
		require.NoError(t, err)
		assert.Equal(t, follower.ImportResult{People: 1, Added: 1, Mapped: 1, OptedIn: 1, Erased: follower.Lines{3}}, mapped)
	})
}

func TestAMistakeInTheLastBatchImportsNothing(t *testing.T) {
	r, actor := newRig(t, modeltest.Open(t)), access.System("test")
	r.enrol("z_1", "C5")
	var file strings.Builder
	file.WriteString("customer_id,agreement_from\n")
	for n := range importBatch + 1 {
		fmt.Fprintf(&file, "u_%d,2026-01-05\n", n)
	}
	_, err := r.ImportClients(t.Context(), actor, strings.NewReader(file.String()+"z_1,2099-01-01\n"), ImportOptions{})
	require.ErrorContains(t, err, "line 1003")
	imported, err := r.ImportClients(t.Context(), actor, strings.NewReader(file.String()), ImportOptions{})
	require.NoError(t, err)
	assert.Equal(t, Imported{Listed: importBatch + 1, Changed: importBatch + 1}, imported)
}

func TestAFirmsOwnExportIsRead(t *testing.T) {
	r := newRig(t, modeltest.Open(t))
	done, err := r.importText("客户号,联系方式,手机号,联系电话,营业部,风险等级\n" +
		"u_1,13800000001,,,示例,激进型\nu_2,13800000009,无,010-12345678,示例,安益型\n合计,2,\n,总 计：,2\n")
	require.NoError(t, err)
	assert.Equal(t, Imported{Listed: 2, Changed: 2, IgnoredColumns: []string{"营业部"}}, done)
	assert.Equal(t, "13800000001", r.card(staffAs(access.Operator), "u_1").Phone)
	assert.Equal(t, "010-12345678", r.card(staffAs(access.Operator), "u_2").Phone)
	assert.Equal(t, []Grade{"C5", "C1"}, []Grade{r.show("u_1").Terms.Grade, r.show("u_2").Terms.Grade})
}

func TestTwentyWrongRowsAreNamed(t *testing.T) {
	r := newRig(t, modeltest.Open(t))
	_, err := r.importText("客户号,风险等级\nu_1,稳健型\nu_2,C2\nu_2,C3\nu_3,C9\n")
	require.Error(t, err)
	assert.Regexp(t,
		`(?s)^line 2: grade: firms give 稳健型 different levels.*line 4: u_2 is listed above.*line 5: `, err.Error())

	_, err = r.importText("客户号,风险等级\n" + strings.Repeat("u_1,C9\n", 23))
	require.ErrorContains(t, err, "and 3 more")
	assert.Equal(t, 20, strings.Count(err.Error(), "line "))

	_, err = ratingsIn(strings.NewReader("code,rating\nsh510300,R9\nsh510500,R8\n"))
	require.ErrorContains(t, err, "line 3")
}

func TestEachWrongCellOfARowIsListedOnce(t *testing.T) {
	const file = "客户号,手机号,协议生效日,协议到期日,风险等级\n" +
		"u_1,138****0002,2026-01-01,2026-02-30,稳健型\n" +
		"u 2,13800000002,2026-13-01,2026-02-30,C3\n" +
		"1.2E+17,13800000003,2026-06-01,2026-01-01,C9\n"
	var preview importing.Observer
	_, err := newRig(t, modeltest.Open(t)).ImportClients(t.Context(), access.System("test"), strings.NewReader(file),
		ImportOptions{Observer: &preview})
	require.Error(t, err)
	columns := map[int][]string{}
	for _, mistake := range preview.Report.Errors {
		columns[mistake.Line] = append(columns[mistake.Line], mistake.Cause.Field)
	}
	assert.Equal(t, map[int][]string{
		2: {"agreement_until", "grade", "phone"},
		3: {"agreement_from", "agreement_until", "customer_id"},
		4: {"grade", "agreement_until", "customer_id"},
	}, columns)
}
