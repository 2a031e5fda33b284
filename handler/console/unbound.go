package console

import (
	"strconv"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

const unboundPerPage = 100

type unboundData struct {
	client.UnboundPage
	Advisers, Tiers []string
	Batches         []client.Batch
	// Key is that of the batch which this page's form makes, however often it is submitted.
	Key client.BatchKey
}

// Path is that of a listed client's page.
func (unboundData) Path(customerID string) string { return personID(customerID).Path() }

func unboundFilter(r *request) client.UnboundFilter {
	return client.UnboundFilter{
		Text: r.value("q"), Adviser: r.value("adviser"), Tier: r.value("tier"),
		Invitation: client.InvitationState(r.value("invitation")), Batch: r.value("batch"),
	}
}

func (c *console) unboundPage(r *request) (err error) {
	data := unboundData{Key: client.NewBatchKey()}
	if data.Advisers, data.Tiers, err = c.Clients.AdvisersAndTiers(r.ctx); err != nil {
		return err
	}
	if data.Batches, err = c.Clients.Batches(r.ctx); err != nil {
		return err
	}
	data.UnboundPage, err = c.Clients.Unbound(r.ctx, r.actor(), unboundFilter(r), r.value("after"), unboundPerPage)
	return r.showForm("unbound", data, err)
}

// inviteBatch answers with a page and not a redirect, since the key must stay out of addresses.
func (c *console) inviteBatch(r *request) error {
	seenAt, _ := strconv.ParseInt(r.value("version"), 10, 64) // the time at which the list was read
	result, err := c.Clients.InviteBatch(r.ctx, r.actor(), client.BatchRequest{
		Key: client.BatchKey(r.value("key")), All: r.value("all") != "", Filter: unboundFilter(r), CustomerIDs: r.values("ids"),
		Lifetime: r.value("lifetime"), Replace: r.value("replace") != "", SeenAt: model.Millis(seenAt),
	})
	return r.show("invitations", result, err)
}

func (c *console) exportBatch(r *request) error {
	format, err := sheet.ParseFormat(r.value("format"))
	if err != nil {
		return err
	}
	return r.download(c.Clients.ExportBatch(r.ctx, r.actor(), client.BatchKey(r.value("key")), format))
}
