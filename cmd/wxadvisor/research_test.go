package main

import (
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/filings"
)

const acmeFiling = "Acme Corp\nAnnual report\f" + `Item 1A. Risk Factors
We face intense competition, which could reduce our share of the anvil market.
Item 2. Properties
` + "\f" + `CONSOLIDATED STATEMENTS OF OPERATIONS
(In millions)
                 2024     2023
Net sales     $ 1,200  $ 1,000
Net income        150      (20)
`

// shelve ingests a filing as another process would.
func (d *desk) shelve(name, text string) {
	library := filings.Open(filings.Options{DB: d.db})
	require.NoError(d, library.IngestText(d.Context(), name, text))
	require.NoError(d, library.Close())
}
