package push

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

func TestAPreviewReachesNobodyOnlyIfNoWaitCanChangeThat(t *testing.T) {
	noon := time.Date(2026, 6, 30, 12, 0, 0, 0, clock.Shanghai)
	tonight, tomorrow := noon.Add(9*time.Hour), noon.Add(24*time.Hour)
	overQuota, one := Forecast{Audience: 1, Excluded: Exclusions{OverQuota: 1}}, Forecast{Audience: 1, Recipients: 1}
	for name, c := range map[string]struct {
		Preview
		spec Spec
		want bool
	}{
		"held, with no audience":      {Preview: Preview{Status: model.PushHeld, ExpiresAt: tomorrow}, want: true},
		"over the quota":              {Preview: Preview{Forecast: overQuota, ExpiresAt: tomorrow}, want: true},
		"held within the day's quota": {Preview: Preview{Status: model.PushHeld, Forecast: overQuota, ExpiresAt: tonight}, want: true},
		"held into the next day's":    {Preview: Preview{Status: model.PushHeld, Forecast: overQuota, ExpiresAt: tomorrow}},
		"views rejected":              {Preview: Preview{Forecast: one, Reason: string(NotApproved)}, want: true},
		"held, with no advice yet":    {Preview: Preview{Status: model.PushHeld, Forecast: one, Reason: string(NoStrategy)}},
		"holdings may have advice":    {Preview: Preview{Forecast: one, Reason: string(NoStrategy)}, spec: Spec{IncludePosition: true}},
	} {
		planned := &stored{Push: model.Push{CreatedAt: model.MillisOf(noon)}, spec: c.spec}
		assert.Equal(t, c.want, c.reachesNobody(planned), name)
	}
}
