package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

func TestRefusalsGrowToNewTopicsAndConsentsDoNot(t *testing.T) {
	const released = 13
	dir := t.TempDir()
	db, err := model.OpenAsOf(t.Context(), "", dir, released)
	require.NoError(t, err)
	require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
		return tx.Exec(`INSERT INTO consents (openid, topic, granted, chosen_at) VALUES
			('oOut', 'closing', false, 1), ('oOut', 'intraday', false, 3), ('oOut', 'position_change', false, 2),
			('oIn', 'closing', true, 1), ('oIn', 'intraday', true, 1), ('oIn', 'position_change', true, 1),
			('oSome', 'closing', true, 1), ('oSome', 'intraday', false, 1), ('oSome', 'position_change', false, 1);
			INSERT INTO consent_changes (openid, topic, granted, source, chosen_at)
			SELECT openid, topic, granted, 'menu', chosen_at FROM consents`).Error
	}))
	require.NoError(t, db.Close())

	db, err = model.Open(t.Context(), "", dir)
	require.NoError(t, err)
	defer db.Close()
	added := db.Read(t.Context()).Where("topic IN ('morning', 'notice', 'rebalance')").Order("topic")
	consents, err := model.Find[model.Consent](added)
	require.NoError(t, err)
	assert.Equal(t, []model.Consent{
		{OpenID: "oOut", Topic: "morning", ChosenAt: 3}, {OpenID: "oOut", Topic: "notice", ChosenAt: 3},
		{OpenID: "oOut", Topic: "rebalance", ChosenAt: 3},
	}, consents)
	changes, err := model.Count(db.Read(t.Context()).Table("consent_changes").Where("source = 'upgrade'"))
	require.NoError(t, err)
	assert.EqualValues(t, 3, changes)
}
