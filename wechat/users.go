package wechat

import (
	"context"
	"net/http"
	"net/url"
)

// MaxLookUp is how many openids LookUpUsers takes at once.
const MaxLookUp = 100

// FollowerPage is one page of the account's followers.
type FollowerPage struct {
	OpenIDs []string
	Total   int    // the followers on all pages; only a guide, since people come and go
	Next    string // asks for the following page; empty on the last
}

type userRef struct {
	OpenID string `json:"openid"`
}

type lookUpRequest struct {
	Users []userRef `json:"user_list"`
}

// userResult holds the answers about users. Its pointers tell a missing field
// from a zero, which would read as "nobody follows".
type userResult struct {
	Profiles []struct {
		userRef
		Subscribe *int `json:"subscribe"`
	} `json:"user_info_list"`
	Total *int `json:"total"`
	Data  struct {
		OpenIDs []string `json:"openid"`
	} `json:"data"`
	Next string `json:"next_openid"`
}

// LookUpUsers reports whether each of up to MaxLookUp people follows the account.
// An openid that WeChat does not know either fails the whole call as BadUser or
// is left out of the result.
func (c *Client) LookUpUsers(ctx context.Context, openids []string) (following map[string]bool, err error) {
	if len(openids) > MaxLookUp {
		return nil, invalid("%d openids in one look-up; the limit is %d", len(openids), MaxLookUp)
	}
	following = make(map[string]bool, len(openids))
	if len(openids) == 0 {
		return following, nil
	}
	var request lookUpRequest
	for _, openid := range openids {
		if !ValidOpenID(openid) {
			return nil, notAnOpenID()
		}
		request.Users = append(request.Users, userRef{openid})
	}
	res, err := c.call(ctx, "/cgi-bin/user/info/batchget", request, nil)
	if err != nil {
		return nil, err
	}
	if res.Profiles == nil {
		return nil, unreadable()
	}
	for _, profile := range res.Profiles {
		if profile.Subscribe == nil {
			return nil, unreadable()
		}
		following[profile.OpenID] = *profile.Subscribe != 0
	}
	return following, nil
}

// ListFollowers returns the page that next asks for, or the first if it is empty.
func (c *Client) ListFollowers(ctx context.Context, next string) (FollowerPage, error) {
	query := url.Values{}
	if next != "" {
		query.Set("next_openid", next)
	}
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/user/get", query, nil, nil)
	if err != nil {
		return FollowerPage{}, err
	}
	if res.Total == nil {
		return FollowerPage{}, unreadable()
	}
	page := FollowerPage{OpenIDs: res.Data.OpenIDs, Total: *res.Total}
	if len(page.OpenIDs) > 0 { // an empty page ends the list, whatever it names as next
		page.Next = res.Next
	}
	return page, nil
}
