package wechat

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAnEmptyAnswerDoesNotMeanThatNobodyFollows(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{`{}`, `{"errcode":0}`, `{"user_info_list":[{"openid":"oA"}]}`} {
		api := newFakeAPI(t)
		api.onCall = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) }
		_, err := api.LookUpUsers(t.Context(), []string{"oA"})
		requireFailure(t, err, InDoubt, 0)
		_, err = api.ListFollowers(t.Context(), "")
		requireFailure(t, err, InDoubt, 0)
	}
}
