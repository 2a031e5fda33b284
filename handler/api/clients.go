package api

import (
	"context"
	"io"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/follower/client"
)

func (s *server) addClients() {
	add(s, route{
		id: "get_client", pattern: "GET /api/v1/clients/{user_id}", action: access.ReadClients,
		summary:     "Show a client",
		description: "Returns a client's name, phone number, terms, history and bindings, and whether they may be given personal advice.",
	}, func(ctx context.Context, actor access.Actor, in holder) (client.Client, error) {
		return s.Clients.Open(ctx, actor, in.UserID)
	})
	add(s, route{
		id: "find_clients", pattern: "GET /api/v1/clients", action: access.ReadDetails,
		summary:     "Find clients by name or phone number",
		description: "Returns up to 50 clients, bound or not, with their tier and adviser.",
	}, s.Clients.Find)
	add(s, route{
		id: "set_client", pattern: "PUT /api/v1/clients/{user_id}", action: access.SetClient,
		summary:     "Set a client's terms, name and phone number",
		description: "An agreement, grade or adviser that is left out is cleared; a tier, name or phone number stays. Earlier terms are kept as history.",
	}, func(ctx context.Context, actor access.Actor, in client.Change) (client.Client, error) {
		return s.Clients.Set(ctx, actor, in.Whole())
	})
	addUpload(s, route{
		id: "import_clients", pattern: "POST /api/v1/clients/import", action: access.ImportClients,
		summary:     "Import clients' terms from a file",
		description: "Reads a text or xlsx file with a customer_id column. If any row is wrong, nothing is imported.",
	}, client.MaxImportBytes, func(
		ctx context.Context, actor access.Actor, _ struct{}, file io.Reader,
	) (client.Imported, error) {
		return s.Clients.ImportClients(ctx, actor, file, client.ImportOptions{})
	})
	add(s, route{
		id: "invite_client", pattern: "POST /api/v1/clients/{user_id}/invitations", action: access.InviteClient,
		summary:     "Make a client's binding code",
		description: "Returns a one-use code, which is shown only now and replaces any unused one.",
	}, s.Clients.Invite)
	add(s, route{
		id: "correct_customer_id", pattern: "POST /api/v1/clients/{user_id}/correct", action: access.CorrectCustomerID,
		summary:     "Correct or clear a follower's customer id",
		description: "Terms and imported holdings stay with each customer id, and the follower's own entries with them.",
	}, s.Clients.Correct)
	add(s, route{
		id: "erase_client", pattern: "POST /api/v1/clients/{user_id}/erase", action: access.EraseClient,
		summary:     "Erase a person's data",
		description: "Deletes holdings and whatever else need not be kept, and opts them out. The record stays. It cannot be undone.",
	}, func(ctx context.Context, actor access.Actor, in holder) (client.Erasure, error) {
		return s.Clients.Erase(ctx, actor, client.ErasureRequest{UserID: in.UserID})
	})
	add(s, route{
		id: "export_record", pattern: "GET /api/v1/clients/{user_id}/record", action: access.ExportRecord,
		summary:     "Export all that a client was told, and wrote",
		description: "Every message with its exact text, receipt, evidence and approver, and the consents and terms then in force.",
		responses:   []response{{"200", clientRecord{}, "The record, or a file for csv and xlsx."}},
	}, s.Records.Export)
}

func (s *server) addRatings() {
	add(s, route{
		id: "list_ratings", pattern: "GET /api/v1/ratings", action: access.ReadClients,
		summary:     "List instruments' risk ratings",
		description: "Returns every rated instrument.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (ratingList, error) {
		ratings, err := s.Clients.Ratings(ctx)
		return ratingList{ratings}, err
	})
	add(s, route{
		id: "set_rating", pattern: "PUT /api/v1/ratings/{code}", action: access.SetRating,
		summary:     "Rate an instrument",
		description: "Sets an instrument's risk rating. Earlier ratings are kept as history.",
	}, s.Clients.Rate)
	addUpload(s, route{
		id: "import_ratings", pattern: "POST /api/v1/ratings/import", action: access.ImportRatings,
		summary:     "Import risk ratings from a file",
		description: "Reads a text or xlsx file with code and rating columns. If any row is wrong, nothing is imported.",
	}, client.MaxRatingsBytes, func(
		ctx context.Context, actor access.Actor, _ struct{}, file io.Reader,
	) (client.Imported, error) {
		return s.Clients.ImportRatings(ctx, actor, file, client.ImportOptions{})
	})
}

type ratingList struct {
	Ratings []client.Rating `json:"ratings"`
}

// clientRecord only documents the JSON that is streamed.
type clientRecord struct {
	record.Heading
	Messages []string          `json:"messages"`
	Received []record.Received `json:"received"`
}
