package request

import (
	"bytes"
	"encoding/hex"
	"testing"

	"stampede/internal/request/check"
	"stampede/internal/testkit"
)

// variedSet has something of everything that is hashed.
func variedSet(t *testing.T) *Set {
	t.Helper()
	hasID, err := check.ParseAsWritten("json:id=7")
	testkit.NoError(t, err)
	order := newPost("a.test/{{env.TENANT}}/orders?b=x%20y&token=t&bare",
		"X-Mode: fast", "Accept:", "Idempotency-Key: {{uuid}}", "Cookie: c=1", `@{"password": "p", "n": {{data.n}}}`)
	order.Name = "order"
	order.Weight = 3
	order.Checks = check.Set{hasID}
	set := mustCompile(t, "",
		order,
		newGet("a.test/reset/abc123def"),
		newGet("a.test/items"),
		newGet("a.test/items?page=2&key={{data.password}}"),
		newGet("a.test/{{lbrace}}x}"),
	)
	set.Rows = [][]string{{"1", "p1"}, {"2", "p2"}}
	return set
}

// Saved results hold these hashes. If one changes, every saved baseline looks like a different workload.
func TestHashesNeverChange(t *testing.T) {
	set := variedSet(t)
	digests := set.Digests()
	outline, values := set.Shape()
	for _, c := range []struct {
		what string
		sum  []byte
		want string
	}{
		{"all", set.Digest().Sum, "5db7d20b79dcaaaa3176c720555e84c2f60af3b067259885da436fc291c1bd5d"},
		{"order", digests[0].Sum, "50babf3badcb16c1453f6cc2bc33d483f27a76e77e3e7d6ab9779646ca39865d"},
		{"reset", digests[1].Sum, "6c59c13572d9725a0d30209579be2833b0434a57a580396c30d3417bddf7f9b2"},
		{"items", digests[2].Sum, "21d75b18887db702ac822b84c6419a3ef26631579e069328a06d57084a2473d6"},
		{"braces", digests[3].Sum, "15e80b3ac86af1d2231fa2c5cae85f96bd3a936729a860a270513f93589effd0"},
		{"data", set.DataDigest(), "d91ded5370f72bf58f1d923c56b36ac01b99ff60ea637f8099d5481c7b64bcd7"},
		{"outline", outline, "375c8efdec558ef766a4b566d3256582689770b70d2748cfa69e7972b1010569"},
		{"values", values, "4df64fa6cb1157c0f22e47aee4e0ec62751bc0e461168fa85282049886f096fd"},
	} {
		testkit.Equal(t, c.what, hex.EncodeToString(c.sum), c.want)
	}
}

func TestADigestHasTheWeightOfItsRequestsAndSaysIfItIsPrivate(t *testing.T) {
	var weights []int64
	var private []bool
	for _, digest := range variedSet(t).Digests() {
		weights = append(weights, digest.Weight)
		private = append(private, digest.Private)
	}
	testkit.Equal(t, "weights", weights, []int64{3, 1, 2, 1})
	testkit.Equal(t, "private", private, []bool{true, true, true, false})
}

func TestADigestFollowsTheWorkAndNotTheOriginOrCredentials(t *testing.T) {
	base := mustCompile(t, "", newPost("a.test/x?q=1", "A: 1", "B: 2", "@n=1&password=p"))
	for name, c := range map[string]struct {
		request               Request
		same, sameButForPaths bool
	}{
		"origin":       {newPost("https://b.test/x?q=1", "A: 1", "B: 2", "@n=1&password=p"), true, true},
		"credentials":  {newPost("a.test/x?q=1&token=t", "A: 1", "B: 2", "Cookie: c=1", "@n=1&password=q"), true, true},
		"header order": {newPost("a.test/x?q=1", "b: 2", "a: 1", "@n=1&password=p"), true, true},
		"path":         {newPost("a.test/y?q=1", "A: 1", "B: 2", "@n=1&password=p"), false, true},
		"query":        {newPost("a.test/x?q=2", "A: 1", "B: 2", "@n=1&password=p"), false, false},
		"header":       {newPost("a.test/x?q=1", "A: 1", "B: 3", "@n=1&password=p"), false, false},
		"body":         {newPost("a.test/x?q=1", "A: 1", "B: 2", "@n=2&password=p"), false, false},
		"method":       {newGet("a.test/x?q=1", "A: 1", "B: 2", "@n=1&password=p"), false, false},
	} {
		other := mustCompile(t, "", c.request)
		testkit.Equal(t, name+": same digest", bytes.Equal(other.Digest().Sum, base.Digest().Sum), c.same)
		testkit.Equal(t, name+": same but for paths", other.SameButForPaths(base), c.sameButForPaths)
	}
}

func TestARecordingHasOneDigestWhereverItIsSent(t *testing.T) {
	own := mustCompile(t, "a.test", recordedLogin())
	other := mustCompile(t, "b.test", recordedLogin())
	testkit.Equal(t, "digests", other.Digests(), own.Digests())
	testkit.Equal(t, "names", other.Names, own.Names)
}
