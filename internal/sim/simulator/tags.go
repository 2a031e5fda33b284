package simulator

import (
	"errors"
	"slices"
)

const (
	// starredTag is the tag that every account has. The firm's own are numbered from firstTag.
	starredTag = 2
	firstTag   = 100
)

// Tag is a label on followers.
type Tag struct {
	Name    string   `json:"name"`
	OpenIDs []string `json:"openids"`
}

func checkTags(tags []Tag) error {
	named := map[string]bool{}
	for _, tag := range tags {
		if len(tags) > 100 || tag.Name == "" || len(tag.Name) > 30 || named[tag.Name] {
			return errors.New("there are at most 100 tags, each with a name of its own of 1 to 30 bytes")
		}
		named[tag.Name] = true
	}
	return nil
}

func (s *Server) listTags(*call) (any, *status) {
	type shownTag struct {
		ID    int    `json:"id"`
		Name  string `json:"name"`
		Count int    `json:"count"`
	}
	tags := []shownTag{{ID: starredTag, Name: "星标组"}}
	for i, tag := range s.backOffice().Tags {
		tags = append(tags, shownTag{firstTag + i, tag.Name, len(tag.OpenIDs)})
	}
	return struct {
		Tags []shownTag `json:"tags"`
	}{tags}, nil
}

// listTagged pages as user/get does.
func (s *Server) listTagged(c *call) (any, *status) {
	var req struct {
		TagID int    `json:"tagid"`
		Next  string `json:"next_openid"`
	}
	if refusal := c.decode(&req); refusal != nil {
		return nil, refusal
	}
	var members []string
	if tags, i := s.backOffice().Tags, req.TagID-firstTag; 0 <= i && i < len(tags) {
		members = tags[i].OpenIDs
	} else if req.TagID != starredTag {
		return nil, refuse(45159, "invalid tag id")
	}
	from := slices.Index(members, req.Next) + 1
	if req.Next != "" && from == 0 {
		return nil, refuse(codeBadOpenID, "invalid next openid")
	}
	var page struct {
		Count int `json:"count"`
		Data  struct {
			OpenIDs []string `json:"openid"`
		} `json:"data,omitzero"`
		Next string `json:"next_openid,omitempty"`
	}
	if page.Count = min(len(members)-from, s.opts.PageSize); page.Count > 0 {
		page.Data.OpenIDs = members[from : from+page.Count]
		page.Next = page.Data.OpenIDs[page.Count-1]
	}
	return page, nil
}
