package modelportfolio

import (
	"encoding/json"
	"errors"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

func dayRow(name string, day nav.Day, book *nav.Book) (model.PortfolioDay, error) {
	fills, badFills := json.Marshal(day.Fills)
	carried, badCarried := json.Marshal(day.Carried)
	state, badBook := json.Marshal(book)
	return model.PortfolioDay{
		Portfolio: name, Day: string(day.Date), NetValue: day.Value,
		Fills: string(fills), Carried: string(carried), Book: string(state),
	}, errors.Join(badFills, badCarried, badBook)
}

func dayOf(row model.PortfolioDay) (nav.Day, error) {
	day := nav.Day{Point: nav.Point{Date: market.Date(row.Day), Value: row.NetValue}}
	err := errors.Join(json.Unmarshal([]byte(row.Fills), &day.Fills), json.Unmarshal([]byte(row.Carried), &day.Carried))
	return day, err
}

// lastDay returns the last stored close. Before the first publication it is the zero day, with a new book.
func lastDay(db *gorm.DB, name string) (model.PortfolioDay, *nav.Book, error) {
	book := nav.NewBook()
	row, err := model.First[model.PortfolioDay](db.Where("portfolio = ?", name).Order("day DESC").Limit(1))
	if err == nil && row.Day != "" {
		err = json.Unmarshal([]byte(row.Book), book)
	}
	return row, book, err
}

// storedDays returns the days that db selects, oldest first and without their books.
func storedDays(db *gorm.DB, name string) ([]model.PortfolioDay, error) {
	return model.Find[model.PortfolioDay](db.Omit("book").Where("portfolio = ?", name).Order("day"))
}
