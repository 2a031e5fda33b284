package follower

import (
	"slices"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// LastTaps returns, for each of taps, its follower's last request of that kind. Without one, its
// EventKey is empty. The caller must hold the followers' rows, as Record does.
func LastTaps(tx *model.Tx, taps ...model.Tap) ([]model.Tap, error) {
	openids := collect.Map(taps, func(tap model.Tap) string { return tap.OpenID })
	commands := collect.Map(taps, func(tap model.Tap) string { return tap.Command })
	slices.Sort(commands)
	// With the whole key, PostgreSQL uses the index even before it has statistics.
	found, err := model.FindIn[model.Tap](tx.Where("command IN ?", slices.Compact(commands)), "openid", openids)
	kindOf := func(tap model.Tap) [2]string { return [2]string{tap.OpenID, tap.Command} }
	last := collect.By(found, kindOf)
	return collect.Map(taps, func(tap model.Tap) model.Tap { return last[kindOf(tap)] }), err
}

// SaveTaps makes each of taps its follower's last of its kind. No two may be of the same follower and kind.
func SaveTaps(tx *model.Tx, taps ...model.Tap) error {
	key := []model.Column{
		model.Each("openid", func(i int) string { return taps[i].OpenID }),
		model.Each("command", func(i int) string { return taps[i].Command }),
	}
	return tx.UpsertColumns("taps", len(taps), key,
		model.Each("event_key", func(i int) string { return taps[i].EventKey }),
		model.Each("tapped_at", func(i int) model.Millis { return taps[i].TappedAt }))
}

// Forget deletes what people's own actions have left: their taps, which name the
// instruments that they edited, and the scene of the last QR code that they scanned.
func Forget(tx *model.Tx, openids ...string) error {
	if err := tx.Delete(&model.Tap{}, "openid IN ?", openids).Error; err != nil {
		return err
	}
	return tx.Model(&model.Follower{}).Where("openid IN ?", openids).Update("scene", "").Error
}
