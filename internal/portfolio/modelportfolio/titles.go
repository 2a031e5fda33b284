package modelportfolio

import (
	"gorm.io/gorm"

	"wxadvisor/model"
)

// Titles returns every portfolio's title, by its name.
func Titles(db *gorm.DB) (map[string]string, error) {
	rows, err := model.Find[model.ModelPortfolio](db.Select("name", "title"))
	titles := make(map[string]string, len(rows))
	for _, row := range rows {
		titles[row.Name] = row.Title
	}
	return titles, err
}
