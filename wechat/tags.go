package wechat

import (
	"context"
	"net/http"
	"net/url"
)

// maxTagPages bounds the paging of one tag, at up to 10,000 people a page.
const maxTagPages = 2000

// Tag is a label that the firm has put on followers in WeChat.
type Tag struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Count int    `json:"count"`
}

type tagResult struct {
	Tags []Tag `json:"tags"`
}

// Tags returns the account's tags. Unlike the SDK's call, it does not take a refusal for an empty list.
func (c *Client) Tags(ctx context.Context) ([]Tag, error) {
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/tags/get", url.Values{}, nil, nil)
	return res.Tags, err
}

// Tagged returns the openids of everyone who has the tag.
func (c *Client) Tagged(ctx context.Context, tagID int) (openids []string, err error) {
	request := struct {
		TagID int    `json:"tagid"`
		Next  string `json:"next_openid"`
	}{TagID: tagID}
	for range maxTagPages {
		res, err := c.call(ctx, "/cgi-bin/user/tag/get", request, nil)
		if err != nil {
			return nil, err
		}
		openids = append(openids, res.Data.OpenIDs...)
		if len(res.Data.OpenIDs) == 0 || res.Next == "" || res.Next == request.Next {
			return openids, nil
		}
		request.Next = res.Next
	}
	return nil, invalid("tag %d has more than %d pages of members", tagID, maxTagPages)
}
