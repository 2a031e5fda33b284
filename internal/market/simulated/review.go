package simulated

import (
	"context"
	"math"
	"time"

	"wxadvisor/internal/market"
)

const (
	// leadIndex moves the made-up breadth and sectors, so that they agree with the indices.
	leadIndex market.Symbol = "sh000001"
	// stocks is about as many as are listed.
	stocks = 5200
	// yuanPerShare turns the lead index's volume into a likely turnover of both exchanges.
	yuanPerShare = 80
)

var industries = []string{
	"银行", "非银金融", "房地产", "食品饮料", "医药生物", "电子", "计算机", "通信", "传媒", "汽车",
	"电力设备", "机械设备", "国防军工", "有色金属", "钢铁", "煤炭", "基础化工", "公用事业", "家用电器", "农林牧渔",
}

// Totals implements market.TotalsSource.
func (s *Source) Totals(_ context.Context, at market.Session, day market.Date) (market.Totals, error) {
	lead, when := s.dayOf(leadIndex, at, day)
	const flat = stocks / 40
	up := int((stocks - flat) * (1 + 0.9*math.Tanh(70*lead.Return)) / 2)
	return market.Totals{
		Turnover: &market.Turnover{Yuan: yuanPerShare * float64(lead.Volume), Time: when},
		Breadth:  &market.Breadth{Up: up, Down: stocks - flat - up, Flat: flat, Time: when},
	}, nil
}

// Sectors implements market.SectorSource.
func (s *Source) Sectors(_ context.Context, at market.Session, day market.Date) (market.Sectors, error) {
	lead, when := s.dayOf(leadIndex, at, day)
	sectors := make([]market.Sector, len(industries))
	for i, name := range industries {
		own := 2.5 * noise(marketSeed, streamPath+uint64(i), dayNumber(day))
		sectors[i] = market.Sector{Name: name, ChangePct: 100*lead.Return + own*(1+dayFraction(when))/2}
	}
	ranked := market.RankSectors(sectors)
	ranked.Time = when
	return ranked, nil
}

// dayOf returns an instrument's day as far as it has gone, and the time that it has reached.
func (s *Source) dayOf(symbol market.Symbol, at market.Session, day market.Date) (market.Bar, time.Time) {
	when := day.CloseTime()
	if at.Now.Before(when) {
		when = at.Now
	}
	return newWalk(symbol).bar(s.calendar.TradingDayBefore(day), day, dayFraction(when)), when
}
