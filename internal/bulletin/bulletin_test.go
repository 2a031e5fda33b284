package bulletin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

func sample(sections ...bulletin.Section) bulletin.Bulletin {
	return bulletin.Bulletin{
		Topic: follower.Morning, Title: "每日早报", Time: market.Date("2026-06-30").At(8, 30), Sections: sections,
	}
}

func TestEqualBulletinsAreStoredOnceAndLoadWhole(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		twice := bulletin.Section{Heading: "要闻", Lines: []string{"甲", "乙"}}
		b := sample(twice, bulletin.Section{Lines: []string{"丙"}}, twice)
		var ids [2]string
		for i := range ids {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) (err error) {
				ids[i], err = b.Save(tx, b.Time.AddDate(0, 0, i))
				return err
			}))
		}
		assert.Equal(t, ids[0], ids[1])
		loaded, err := bulletin.Load(db.Read(t.Context()), ids[0])
		require.NoError(t, err)
		assert.Equal(t, b, *loaded)
		_, err = bulletin.Load(db.Read(t.Context()), model.NewID())
		assert.ErrorIs(t, err, bulletin.ErrNotFound)
	})
}

func TestALongTextKeepsEverySection(t *testing.T) {
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{}, compliance.Firm{}, "https://advice.example")
	require.NoError(t, err)
	b := sample(bulletin.Section{Heading: "要闻", Lines: slices.Repeat([]string{strings.Repeat("长", 50)}, 40)},
		bulletin.Section{Heading: "持仓公告", Lines: []string{"最后一节"}})
	words, err := wording.Word(compliance.Route{Channel: model.ChannelText}, b.Draft())
	require.NoError(t, err)
	assert.Less(t, len(words.Text), wechat.MaxTextBytes)
	assert.Regexp(t, `(?s)▍要闻\n长.*▍持仓公告\n最后一节\n\n其余内容请见全文。.*市场有风险`, words.Text)
	assert.Len(t, b.Sections[0].Lines, 40, "the page keeps them all")
}
