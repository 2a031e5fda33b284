package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/silenceper/wechat/v2/cache"
	"github.com/silenceper/wechat/v2/officialaccount"
	sdkconfig "github.com/silenceper/wechat/v2/officialaccount/config"
	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/util"
	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/configs"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// BenchmarkReceipts sends the same bursts of encrypted receipts to the service
// and to the SDK's own server, in turns. Each receipt has a ledger row to settle.
func BenchmarkReceipts(b *testing.B) {
	const rounds, burst = 5, 50_000
	d := newDesk(b, setup{settings: []string{"LOG__LEVEL=warn"}})
	ours := d.listener.Addr().String()
	d.spawn("")
	theirs := d.spawnBaseline("unused")

	var rates, baselines, ratios, appliedRates []float64
	for round := range rounds {
		requests := d.awaitedReceipts(round*burst, burst)
		baseline := burst / d.post(theirs, requests, isSuccess).Seconds()
		start := time.Now()
		rate := burst / d.post(ours, requests, isSuccess).Seconds()
		d.eventually("the receipts are applied", func() bool { return d.count(&model.Receipt{}, "id = (SELECT MAX(id) FROM receipts)") == 0 })
		appliedRates = append(appliedRates, burst/time.Since(start).Seconds())
		rates, baselines, ratios = append(rates, rate), append(baselines, baseline), append(ratios, rate/baseline)
	}
	require.EqualValues(b, rounds*burst, d.count(&model.Delivery{}, "state = ?", model.Delivered))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), "stored/s")
	b.ReportMetric(median(appliedRates), "applied/s")
	b.ReportMetric(median(baselines), "SDK/s")
	b.ReportMetric(median(ratios), "x-SDK")
}

// awaitedReceipts adds the accepted rows of a push to n people, and returns their receipts as HTTP requests.
func (d *desk) awaitedReceipts(firstMsgID, n int) (requests [][]byte) {
	account, now, push := d.process().Config.WeChat, time.Now(), model.NewID()
	openids := make([]string, n)
	for i := range openids {
		openids[i] = realisticOpenID(i)
	}
	slices.Sort(openids) // the order in which a push lists and sends
	rows := make([]model.Delivery, n)
	for i, openid := range openids {
		rows[i] = model.Delivery{
			Origin: push, OpenID: openid, Channel: model.ChannelTemplate, State: model.Accepted, Attempts: 1,
			MsgID: int64(3_000_000_000_000_000_000 + firstMsgID + i), SentAt: model.MillisOf(now), CreatedAt: model.MillisOf(now),
		}
		requests = append(requests, d.sealedEvent(account, openid, fmt.Sprintf(
			"<Event><![CDATA[TEMPLATESENDJOBFINISH]]></Event><MsgID>%d</MsgID><Status><![CDATA[success]]></Status>", rows[i].MsgID)))
	}
	d.insert(rows)
	return requests
}

// sealedEvent returns an encrypted event of this moment as an HTTP request.
func (d *desk) sealedEvent(account configs.WeChat, openid, elements string) []byte {
	timestamp, nonce := strconv.FormatInt(time.Now().Unix(), 10), rand.Text()[:16]
	sealed, err := util.EncryptMsg([]byte(nonce), fmt.Appendf(nil,
		"<xml><ToUserName><![CDATA[gh_account]]></ToUserName><FromUserName><![CDATA[%s]]></FromUserName><CreateTime>%s</CreateTime>"+
			"<MsgType><![CDATA[event]]></MsgType>%s</xml>", openid, timestamp, elements), account.AppID, account.AESKey)
	require.NoError(d, err)
	body := fmt.Sprintf("<xml><ToUserName><![CDATA[gh_account]]></ToUserName><Encrypt><![CDATA[%s]]></Encrypt></xml>", sealed)
	return fmt.Appendf(nil,
		"POST /wechat?signature=%s&timestamp=%s&nonce=%s&openid=%s&encrypt_type=aes&msg_signature=%s HTTP/1.1\r\n"+
			"Host: localhost\r\nContent-Type: text/xml\r\nContent-Length: %d\r\n\r\n%s",
		util.Signature(account.Token, timestamp, nonce), timestamp, nonce, openid,
		util.Signature(account.Token, timestamp, nonce, string(sealed)), len(body), body)
}

func isSuccess(body []byte) bool      { return string(body) == "success" }
func isPassiveReply(body []byte) bool { return bytes.Contains(body, []byte("<Encrypt>")) }

// post sends the requests over 64 connections, each waiting for its answer, and returns how long that took.
func (d *desk) post(address string, requests [][]byte, isRight func(body []byte) bool) time.Duration {
	start := time.Now()
	d.postOver(64, address, requests, isRight)
	return time.Since(start)
}

// postOver returns how long each request took.
func (d *desk) postOver(connections int, address string, requests [][]byte, isRight func(body []byte) bool) []time.Duration {
	var next atomic.Int64
	var senders errgroup.Group
	times := make([]time.Duration, len(requests))
	for range connections {
		senders.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			answers, body := bufio.NewReader(conn), new(bytes.Buffer)
			for i := next.Add(1) - 1; i < int64(len(requests)); i = next.Add(1) - 1 {
				start := time.Now()
				if _, err := conn.Write(requests[i]); err != nil {
					return err
				}
				if err := readAnswer(answers, body); err != nil || !isRight(body.Bytes()) {
					return cmp.Or(err, fmt.Errorf("the answer is %.80s", body))
				}
				times[i] = time.Since(start)
			}
			return nil
		})
	}
	require.NoError(d, senders.Wait())
	return times
}

func readAnswer(answers *bufio.Reader, body *bytes.Buffer) error {
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	return err
}

// spawnBaseline starts serveWithSDK in a process of its own, and returns its address.
func (d *desk) spawnBaseline(reply string) string {
	free := testenv.Listen(d)
	require.NoError(d, free.Close())
	d.set("TEST_BASELINE=" + reply)
	d.spawn(free.Addr().String())
	d.environ = deletePrefixed(d.environ, "WXADVISOR_TEST_BASELINE=")
	return free.Addr().String()
}

// serveWithSDK is the baseline: gin and the SDK's Serve, logs off, storing nothing.
// It answers a tap with a fixed passive reply, and anything else with "success".
func serveWithSDK(configPath string) error {
	config, err := configs.Load(configPath, []string{"WXADVISOR_LISTEN=" + os.Getenv("WXADVISOR_LISTEN")})
	if err != nil {
		return err
	}
	app.TuneGC() // as the service does
	logrus.SetLevel(logrus.PanicLevel)
	account := officialaccount.NewOfficialAccount(&sdkconfig.Config{
		AppID: config.WeChat.AppID, Token: config.WeChat.Token, EncodingAESKey: config.WeChat.AESKey, Cache: cache.NewMemory(),
	})
	gin.SetMode(gin.ReleaseMode)
	router, text := gin.New(), os.Getenv("WXADVISOR_TEST_BASELINE")
	router.GET("/readyz", func(*gin.Context) {})
	router.POST("/wechat", func(c *gin.Context) {
		server := account.GetServer(c.Request, c.Writer)
		var reply *message.Reply
		server.SetMessageHandler(func(event *message.MixMessage) *message.Reply {
			if event.Event == message.EventClick {
				reply = &message.Reply{MsgType: message.MsgTypeText, MsgData: message.NewText(text)}
			}
			return reply
		})
		switch err := server.Serve(); {
		case err == nil && reply == nil:
			c.String(http.StatusOK, "success")
		case err == nil:
			_ = server.Send()
		}
	})
	return router.Run(config.Listen)
}
