package main

import (
	"io"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
)

// api calls the service with the test key. Headers are written "Name: value" and
// replace the defaults; an empty value removes one.
func (d *desk) api(method, path, body string, headers ...string) (status int, answer string) {
	d.Helper()
	request, err := http.NewRequestWithContext(d.Context(), method, d.url+path, strings.NewReader(body))
	require.NoError(d, err)
	for _, header := range append([]string{"Authorization: Bearer " + testAPIKey, "Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Del(name)
		if value = strings.TrimSpace(value); value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(d, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	require.NoError(d, err)
	return response.StatusCode, string(raw)
}
