package follower

import (
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Choice is a follower's decision to opt in to or out of some topics.
type Choice struct {
	OpenID  string
	Topics  []Topic
	Granted bool
	// Source says how it was made, for the record.
	Source string
	At     time.Time
}

// Choose applies a choice to each topic on which no later one is known. The
// caller must hold the follower's row, as Record does.
func Choose(tx *model.Tx, choice Choice) error {
	for _, topic := range choice.Topics {
		before, err := model.First[model.Consent](tx.Where("topic = ? AND openid = ?", topic, choice.OpenID))
		if err != nil {
			return err
		}
		if before.ChosenAt >= choice.At.UnixNano() {
			continue
		}
		err = tx.Upsert(&model.Consent{
			OpenID: choice.OpenID, Topic: string(topic), Granted: choice.Granted, ChosenAt: choice.At.UnixNano(),
		})
		if err == nil && (before.OpenID == "" || before.Granted != choice.Granted) {
			err = tx.Create(&model.ConsentChange{
				OpenID: choice.OpenID, Topic: string(topic), Granted: choice.Granted,
				Source: choice.Source, ChosenAt: model.MillisOf(choice.At),
			}).Error
		}
		if err != nil {
			return fmt.Errorf("record a consent: %w", err)
		}
	}
	return nil
}

// OptOutOfAll replaces every choice that a follower has made up to at, and none made
// later, although WeChat stamps those only to the second. The caller holds their row.
func OptOutOfAll(tx *model.Tx, openid, source string, at time.Time) error {
	consents, err := Consents(tx.DB, openid)
	if err != nil {
		return err
	}
	stamp := at.Truncate(time.Second).UnixNano()
	for _, consent := range consents[openid] {
		stamp = max(stamp, consent.ChosenAt+1)
	}
	return Choose(tx, Choice{OpenID: openid, Topics: AllTopics(), Source: source, At: time.Unix(0, stamp)})
}

// ExtendRefusal makes a follower who refuses every strategy also refuse each topic
// on which they have made no choice. The caller holds their row.
func ExtendRefusal(tx *model.Tx, openid, source string) error {
	consents, err := Consents(tx.DB, openid)
	own := consents[openid]
	if err != nil || !coversStrategies(topicsOf(own, false)) {
		return err
	}
	chosen := append(topicsOf(own, false), topicsOf(own, true)...)
	open := slices.DeleteFunc(AllTopics(), func(t Topic) bool { return slices.Contains(chosen, t) })
	latest := slices.Max(collect.Map(own, func(c model.Consent) int64 { return c.ChosenAt }))
	return Choose(tx, Choice{OpenID: openid, Topics: open, Source: source, At: time.Unix(0, latest)})
}

// Consents returns the choices in force for each of openids who has made any, in the order of their topics.
func Consents(db *gorm.DB, openids ...string) (map[string][]model.Consent, error) {
	// Naming the topics lets the database use the primary key.
	rows, err := model.FindIn[model.Consent](db.Where("topic IN ?", AllTopics()).Order("topic"), "openid", openids)
	return collect.Groups(rows, func(row model.Consent) string { return row.OpenID }), err
}

// Subscriptions returns the topics that a follower has opted in to, in the order of AllTopics.
func Subscriptions(db *gorm.DB, openid string) ([]Topic, error) {
	consents, err := Consents(db, openid)
	granted := topicsOf(consents[openid], true)
	return slices.DeleteFunc(AllTopics(), func(t Topic) bool { return !slices.Contains(granted, t) }), err
}

// topicsOf returns the topics that consents grant, or refuse. It is never nil.
func topicsOf(consents []model.Consent, granted bool) []Topic {
	topics := []Topic{}
	for _, consent := range consents {
		if consent.Granted == granted {
			topics = append(topics, Topic(consent.Topic))
		}
	}
	return topics
}
