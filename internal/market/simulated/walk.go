package simulated

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"wxadvisor/internal/market"
)

const (
	// marketSeed drives the moves that all instruments share.
	marketSeed = 1
	// longestTrend, in days, is the slowest wave; prices return to their level over it.
	longestTrend = 256
	// legs is the number of straight stretches in a day's path.
	legs = 24
)

// Streams of noise besides the waves, which use their period.
const (
	streamLevel = longestTrend + 1 + iota
	streamVolume
	streamPath // and one more for each leg
)

// familiarLevels keeps the instruments that people know near the prices they expect.
var familiarLevels = map[market.Symbol]float64{
	"sh000001": 3900, "sh000300": 4500, "sh000905": 7200, "sz399001": 13000, "sz399006": 3100,
	"sh510050": 3.0, "sh510300": 4.6, "sh510500": 7.3, "sh518880": 8.5, "sh588000": 1.4,
	"sz159915": 3.1, "sz159919": 4.7, "sh600519": 1400, "sh000688": 1350,
}

// trackers pairs an index with the fund that tracks it, whose moves it shares.
var trackers = map[market.Symbol]market.Symbol{
	"sh000016": "sh510050", "sh000300": "sh510300", "sh000905": "sh510500", "sh000688": "sh588000", "sz399006": "sz159915",
}

// walk is one instrument's price history. It is a sum of random waves rather
// than of daily steps, so any day is computed without the days before it.
type walk struct {
	seed       uint64
	level      float64
	volatility float64 // roughly, of a day's return
	ticks      float64 // price steps in one yuan
	volume     float64 // shares on a usual day
}

func newWalk(symbol market.Symbol) walk {
	hash := fnv.New64a()
	hash.Write([]byte(symbol))
	w := walk{seed: hash.Sum64()}
	switch symbol.Kind() {
	case market.KindIndex:
		w.level, w.volatility, w.ticks, w.volume = 4000, 0.009, 100, 2e10
	case market.KindStock:
		w.level, w.volatility, w.ticks, w.volume = 25, 0.015, 100, 4e7
	case market.KindConvertible:
		w.level, w.volatility, w.ticks, w.volume = 130, 0.006, 1000, 1e6
	default:
		w.level, w.volatility, w.ticks, w.volume = 1.8, 0.010, 1000, 5e8
	}
	w.level *= math.Exp(0.4 * noise(w.seed, streamLevel, 0))
	if level, ok := familiarLevels[symbol]; ok {
		w.level = level
	}
	if fund, ok := trackers[symbol]; ok {
		shared := newWalk(fund)
		w.seed, w.volatility = shared.seed, shared.volatility
	}
	return w
}

func (w walk) closeOn(d market.Date) float64 {
	day := dayNumber(d)
	return w.round(w.level * math.Exp(w.volatility*(0.8*waves(marketSeed, day)+0.6*waves(w.seed, day))))
}

// bar returns the day as it stands after that fraction of its trading time.
func (w walk) bar(previous, date market.Date, fraction float64) market.Bar {
	day, prevClose, last := dayNumber(date), w.closeOn(previous), w.closeOn(date)
	open := prevClose * (1 + 0.3*w.volatility*noise(w.seed, streamPath, day))
	corner := func(leg int) float64 {
		t := float64(leg) / legs
		wobble := 0.5 * w.volatility * math.Sin(math.Pi*t) * noise(w.seed, streamPath+uint64(leg), day)
		return (open + (last-open)*t) * (1 + wobble)
	}
	passed, part := math.Modf(fraction * legs)
	price := w.round(corner(int(passed))*(1-part) + corner(int(passed)+1)*part)

	bar := market.Bar{
		Date: date, Open: w.round(open), High: price, Low: price, Close: price, Return: price/prevClose - 1,
	}
	for leg := range int(passed) + 1 {
		p := w.round(corner(leg))
		bar.High, bar.Low = max(bar.High, p), min(bar.Low, p)
	}
	lots := w.volume / 100 * math.Exp(0.4*noise(w.seed, streamVolume, day)) * fraction
	bar.Volume = 100 * (1 + int64(lots))
	return bar
}

func (w walk) round(price float64) float64 { return math.Round(price*w.ticks) / w.ticks }

// waves sums random waves whose height grows with the root of their period,
// as a random walk's does.
func waves(seed uint64, day int64) float64 {
	sum := 0.0
	for period := int64(1); period <= longestTrend; period *= 2 {
		step, part := day/period, float64(day%period)/float64(period)
		height := noise(seed, uint64(period), step)*(1-part) + noise(seed, uint64(period), step+1)*part
		sum += 0.8 * math.Sqrt(float64(period)) * height
	}
	return sum
}

// noise returns a number from -1 to 1 that is fixed by its arguments.
func noise(seed, stream uint64, index int64) float64 {
	const spread = 0x9e3779b97f4a7c15 // scatters neighbouring indexes over all 64 bits
	bits := rand.NewPCG(seed+stream*spread, uint64(index)*spread).Uint64()
	return float64(bits>>11)/(1<<52) - 1
}

func dayNumber(d market.Date) int64 { return d.At(12, 0).Unix() / (24 * 60 * 60) }

// dayFraction returns how much of the day's four trading hours has passed at t.
func dayFraction(t time.Time) float64 { return float64(market.TradingTime(t)) / float64(4*time.Hour) }
