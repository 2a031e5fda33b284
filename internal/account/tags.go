package account

import (
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	codeNoPermission = 48001
	// tagBatch is how many followers' tags one statement writes.
	tagBatch = 5000
)

type taggedPeople struct {
	wechat.Tag
	// openids are sorted, and each is there once.
	openids []string
}

func (r *reading) tags(ctx context.Context) (tagged []taggedPeople, err error) {
	tags, err := r.WeChat.Tags(ctx)
	if wechat.CodeOf(err) == codeNoPermission {
		r.note(fault.Say("takeover.tags_forbidden", "tags: the account has no permission to read them"))
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the tags: %w", err)
	}
	for _, tag := range tags {
		openids, err := r.WeChat.Tagged(ctx, tag.ID)
		if err != nil {
			return nil, fmt.Errorf("read the members of tag %q: %w", tag.Name, err)
		}
		openids = slices.DeleteFunc(openids, func(openid string) bool { return !wechat.ValidOpenID(openid) })
		if len(openids) == 0 && tag.Count > 0 {
			r.note(fault.Say("takeover.tag_wechat_counts",
				"tag %q: WeChat counts %d members and lists none, so it is left as it was", tag.Name, tag.Count))
			continue
		}
		slices.Sort(openids)
		tagged = append(tagged, taggedPeople{tag, slices.Compact(openids)})
	}
	return tagged, nil
}

// storeTags gives each tag that was read its members of today, except people whose data was erased.
func storeTags(tx *model.Tx, tags []taggedPeople, report *Report) error {
	for _, tag := range tags {
		erased, err := follower.ErasedAmong(tx.DB, tag.openids)
		if err != nil {
			return err
		}
		members := slices.DeleteFunc(slices.Clone(tag.openids), func(openid string) bool { return erased[openid] })
		if err := tx.Upsert(&model.Tag{ID: tag.ID, Name: model.Storable(tag.Name, 128)}); err != nil {
			return err
		}
		if err := setMembers(tx, tag.ID, members); err != nil {
			return fmt.Errorf("store tag %q: %w", tag.Name, err)
		}
		report.Tags++
		report.Tagged += len(members)
	}
	return nil
}

// setMembers writes only what has changed, so that a second import holds the database briefly. members are sorted.
func setMembers(tx *model.Tx, tagID int, members []string) error {
	stored, err := model.Find[string](tx.Table("follower_tags").Select("openid").Where("tag_id = ?", tagID))
	if err != nil {
		return err
	}
	slices.Sort(stored)
	for gone := range slices.Chunk(missingFrom(members, stored), tagBatch) {
		rows := tx.Where("tag_id = ?", tagID).Where(model.In("openid", gone))
		if err := rows.Delete(&model.FollowerTag{}).Error; err != nil {
			return err
		}
	}
	for added := range slices.Chunk(missingFrom(stored, members), tagBatch) {
		_, err := tx.InsertColumns("follower_tags", len(added),
			model.Same("tag_id", int64(tagID)), model.Each("openid", func(i int) string { return added[i] }))
		if err != nil {
			return err
		}
	}
	return nil
}

// missingFrom returns the items that sorted lacks.
func missingFrom(sorted, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}

// TagCount is a tag, and how many followers had it at the last import.
type TagCount struct {
	Name    string
	Members int
}

// Tags returns the imported tags, in WeChat's order.
func (s *Service) Tags(ctx context.Context) ([]TagCount, error) {
	return model.Find[TagCount](s.DB.Read(ctx).Table("tags").Order("id").
		Select("name, (SELECT COUNT(*) FROM follower_tags WHERE tag_id = tags.id) AS members"))
}

// Erase deletes the tags of the people with the ids.
func Erase(tx *model.Tx, ids ...string) error {
	return tx.Delete(&model.FollowerTag{}, "openid IN ?", ids).Error
}
