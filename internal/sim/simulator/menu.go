package simulator

import "cmp"

type button struct {
	Type      string   `json:"type,omitempty"`
	Name      string   `json:"name"`
	Key       string   `json:"key,omitempty"`
	URL       string   `json:"url,omitempty"`
	AppID     string   `json:"appid,omitempty"`
	PagePath  string   `json:"pagepath,omitempty"`
	MediaID   string   `json:"media_id,omitempty"`
	ArticleID string   `json:"article_id,omitempty"`
	Children  []button `json:"sub_button,omitempty"`
}

type menu struct {
	Buttons []button `json:"button"`
}

func (s *Server) createMenu(c *call) (any, *status) {
	var req menu
	if refusal := c.decode(&req); refusal != nil {
		return nil, refusal
	}
	if len(req.Buttons) == 0 || len(req.Buttons) > 3 {
		return nil, refuse(40016, "invalid button size")
	}
	for _, b := range req.Buttons {
		if refusal := cmp.Or(b.checkTop(), s.checkMaterial(b)); refusal != nil {
			return nil, refusal
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.menu = req.Buttons
	return succeeded(), nil
}

func (b button) checkTop() *status {
	switch {
	case b.Name == "" || len(b.Name) > 16:
		return refuse(40018, "invalid button name size")
	case len(b.Children) == 0:
		return b.checkAction("button", 40017, 40019, 40020)
	case len(b.Children) > 5:
		return refuse(40023, "invalid sub button size")
	}
	for _, child := range b.Children {
		if len(child.Children) > 0 {
			return refuse(40022, "invalid sub menu level")
		}
		if child.Name == "" || len(child.Name) > 60 {
			return refuse(40025, "invalid sub button name size")
		}
		if refusal := child.checkAction("sub button", 40024, 40026, 40027); refusal != nil {
			return refusal
		}
	}
	return nil
}

// checkAction takes its codes from the caller because each level has its own.
func (b button) checkAction(level string, badType, badKey, badURL int) *status {
	switch b.Type {
	case "click", "scancode_push", "scancode_waitmsg", "pic_sysphoto", "pic_photo_or_album", "pic_weixin",
		"location_select":
		if b.Key == "" || len(b.Key) > 128 {
			return refuse(badKey, "invalid %s key size", level)
		}
	case "media_id", "view_limited": // checkMaterial covers these
	case "article_id", "article_view_limited":
		if b.ArticleID == "" {
			return refuse(53600, "article id invalid")
		}
	case "miniprogram":
		if b.AppID == "" || b.PagePath == "" {
			return refuse(40166, "invalid weapp appid or pagepath")
		}
		fallthrough
	case "view":
		if _, ok := parseWebURL(b.URL); !ok || len(b.URL) > 1024 {
			return refuse(badURL, "invalid %s url size", level)
		}
	default:
		return refuse(badType, "invalid %s type", level)
	}
	return nil
}

// checkMaterial refuses a button, or a child of it, that sends anything but permanent material.
func (s *Server) checkMaterial(top button) *status {
	for _, b := range append([]button{top}, top.Children...) {
		if b.Type != "media_id" && b.Type != "view_limited" {
			continue
		}
		if file := s.liveMedia(b.MediaID); file == nil || !file.expires.IsZero() {
			return badMediaID()
		}
	}
	return nil
}

func (s *Server) getMenu(*call) (any, *status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.menu == nil {
		return nil, refuse(46003, "menu no exist")
	}
	return struct {
		Menu menu `json:"menu"`
	}{menu{s.menu}}, nil
}

func (s *Server) currentMenu() menu {
	s.mu.Lock()
	defer s.mu.Unlock()
	return menu{append([]button{}, s.menu...)}
}
