package console

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/push"
)

func TestDraftingAPushFromTheForm(t *testing.T) {
	for form, want := range map[string]push.Request{
		"to=subscribers&request_type=intraday&include_position=on": {
			Audience: push.Subscribers, RequestType: "intraday", IncludePosition: true,
		},
		"to=users&user_ids=u_1+u_2%0D%0Au_3，u_4&target_codes=510300、159915": {
			UserIDs: []string{"u_1", "u_2", "u_3", "u_4"}, TargetCodes: []string{"510300", "159915"},
		},
		"to=robot:ops&message=+你好+&human_written=on": {
			MsgType: "robot", Robot: "ops", Message: "你好", HumanWritten: true,
		},
		"message=+&human_written=on":                 {}, // a generated strategy keeps its AI label
		"to=everyone&correction=on&dry_run=on&key=k": {},
	} {
		assert.Equal(t, want, draftedPush(requestWith(form)), form)
	}
}
