package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"wxadvisor/internal/sim/simulator"
)

// BackOffice is what the demo's firm had set up in WeChat before it switched over. It has no welcome
// and no default reply, which would hide the service's own.
func BackOffice() simulator.BackOffice {
	return simulator.BackOffice{
		Menu: []simulator.OfficeButton{{Name: "营业部", Children: []simulator.OfficeButton{
			{Name: "在线开户", AppID: "wx0000000000000000", PagePath: "pages/open", URL: "https://www.example.com/open"},
			{Name: "营业时间", Reply: &simulator.OfficeReply{Text: "交易日 9:00 至 17:00。（演示内容）"}},
		}}},
		Rules: []simulator.OfficeRule{{
			Name: "营业部地址", Equal: []string{"地址"}, Contain: []string{"营业部在哪", "怎么走"},
			Replies: []simulator.OfficeReply{{Text: "营业部在示例路 1 号，位置见下图。（演示内容）"}, {Type: "img", Data: streetMap()}},
		}},
		Tags: []simulator.Tag{{Name: "线下活动", OpenIDs: []string{OpenID(1), OpenID(2), OpenID(3)}}},
	}
}

// streetMap draws some streets and a marked building, as a PNG file.
func streetMap() []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 360, 240))
	paint := func(area image.Rectangle, r, g, b uint8) {
		draw.Draw(picture, area, image.NewUniform(color.RGBA{R: r, G: g, B: b, A: 255}), image.Point{}, draw.Src)
	}
	paint(picture.Rect, 228, 232, 238)
	paint(image.Rect(0, 160, 100, 240), 200, 228, 200)
	for _, street := range []image.Rectangle{
		image.Rect(0, 56, 360, 68), image.Rect(0, 142, 360, 162), image.Rect(98, 0, 114, 240), image.Rect(262, 0, 274, 240),
	} {
		paint(street, 255, 255, 255)
	}
	paint(image.Rect(166, 96, 210, 134), 225, 60, 57)
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // it fails only if the writer does
	return file.Bytes()
}
