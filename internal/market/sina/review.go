package sina

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

var turnoverLayout = feed.TurnoverLayout{Separator: ",", Field: 9, YuanPerUnit: 1, Parse: parseQuote}

// Positions in a sector's record.
const (
	fieldSectorName    = 1
	fieldSectorPercent = 5
)

// Totals implements market.TotalsSource. The feed has no count of the stocks that rose and fell.
func (s *Source) Totals(ctx context.Context, at market.Session, _ market.Date) (market.Totals, error) {
	records, err := s.fetchRecords(ctx, feed.ExchangeIndices)
	if err != nil {
		return market.Totals{}, err
	}
	turnover, err := turnoverLayout.Sum(at, records)
	return market.Totals{Turnover: turnover}, err
}

// Sectors implements market.SectorSource. One reply holds them all.
func (s *Source) Sectors(ctx context.Context, _ market.Session, _ market.Date) (market.Sectors, error) {
	return feed.Fetch(ctx, s.lists, "/q/view/newSinaHy.php", parseSectors)
}

// parseSectors reads a script that assigns an object of comma-separated records.
func parseSectors(body []byte) (market.Sectors, error) {
	_, object, _ := bytes.Cut(body, []byte("="))
	var records map[string]string
	if err := json.NewDecoder(bytes.NewReader(object)).Decode(&records); err != nil {
		return market.Sectors{}, fmt.Errorf("reading the sectors: %w", err)
	}
	var sectors []market.Sector
	for _, record := range records {
		fields := strings.Split(record, ",")
		if len(fields) <= fieldSectorPercent {
			return market.Sectors{}, errors.New("a sector's record is cut short")
		}
		sector, err := feed.Sector(fields[fieldSectorName], fields[fieldSectorPercent])
		if err != nil {
			return market.Sectors{}, err
		}
		sectors = append(sectors, sector)
	}
	return market.RankSectors(sectors), nil
}
