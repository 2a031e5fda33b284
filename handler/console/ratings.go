package console

import (
	"net/url"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/version"
)

const ratingsPerPage = 50

type ratingsData struct {
	Ratings []ratingLine
	Levels  []client.Risk
	Next    string
}

type ratingLine struct {
	client.NamedRating
	Basis basis
}

func (c *console) ratingsPage(r *request) error {
	data := ratingsData{Levels: []client.Risk{"R1", "R2", "R3", "R4", "R5"}}
	found, err := c.Clients.FindRatings(r.ctx, client.RatingSearch{
		Text: r.value("q"), Risk: client.Risk(r.value("level")), After: r.value("after"), Limit: ratingsPerPage + 1,
	})
	found, data.Next = cutPage(found, ratingsPerPage, func(n client.NamedRating) string { return string(n.Code) })
	for _, rating := range found {
		fields := []storedField{{"rating", r.t("风险等级", "Rating"), string(rating.Risk)}}
		data.Ratings = append(data.Ratings, ratingLine{rating, r.basisOf(rating.Version, fields)})
	}
	return r.show("ratings", data, err)
}

// addRating then shows the instrument, so that it can be seen how its code was read.
func (c *console) addRating(r *request) error {
	change := client.RatingChange{Code: r.value("code"), Rating: r.value("rating"), Version: version.None}
	rating, err := c.Clients.Rate(r.ctx, r.actor(), change)
	if version.IsConflict(err) {
		return r.invalid("code", "该标的已有其他评级，请在列表中修改。", "It already has another rating. Change that in the list.")
	}
	return r.finish(err, "/ratings?q="+url.QueryEscape(string(rating.Code)), r.t("已保存。", "Saved."))
}

func (c *console) setRating(r *request) error {
	return c.rate(r, r.value("rating"), r.t("已保存。", "Saved."))
}

func (c *console) removeRating(r *request) error {
	return c.rate(r, "none", r.t("已移除评级。", "The rating is removed."))
}

func (c *console) rate(r *request, rating, done string) error {
	_, err := c.Clients.Rate(r.ctx, r.actor(), client.RatingChange{
		Code: r.param("code"), Rating: rating, Version: r.value("version"),
	})
	return r.finish(err, r.back("/ratings"), done)
}
