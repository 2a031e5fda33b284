package follower

import (
	"fmt"
	"time"

	"gorm.io/gorm/clause"

	"wxadvisor/model"
)

// Topic is a kind of push that a follower can agree to. The topics are the
// strategy request types.
type Topic string

// AllTopics lists the topics.
func AllTopics() []Topic { return []Topic{"closing", "intraday", "position_change"} }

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
		var standing model.Consent
		found := tx.Where("topic = ? AND openid = ?", topic, choice.OpenID).Find(&standing)
		if found.Error != nil {
			return fmt.Errorf("read a consent: %w", found.Error)
		}
		if standing.ChosenAt >= choice.At.UnixNano() {
			continue
		}
		err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&model.Consent{
			OpenID: choice.OpenID, Topic: string(topic), Granted: choice.Granted, ChosenAt: choice.At.UnixNano(),
		}).Error
		if err == nil && (found.RowsAffected == 0 || standing.Granted != choice.Granted) {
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
