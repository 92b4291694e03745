package config

import (
	"bytes"
	"os"
	"testing"

	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

// pack builds a scenario for two pods, and packs it.
func pack(t *testing.T, in Input, env Environment) (*Config, []byte) {
	t.Helper()
	cfg, err := Build(in.Override(Input{"kubernetes": {{Text: "2"}}, "image": {{Text: "i"}}}), Run, env)
	testkit.NoError(t, err)
	packed, err := cfg.Pack()
	testkit.NoError(t, err)
	return cfg, packed
}

func TestAPodGetsItsShardAndTheLeadersSeed(t *testing.T) {
	leader, packed := pack(t, Input{"url": {{Text: "api.test"}}}, nil)
	pod, err := Unpack(bytes.NewReader(packed), 1, 2, nil)
	testkit.NoError(t, err)
	testkit.Equal(t, "shard", pod.Load.Shard, schedule.Shard{Index: 1, Count: 2})
	testkit.Equal(t, "seed", pod.Seed, leader.Seed)
}

func TestAPodUsesThePackedVariablesAndItsOwnProxy(t *testing.T) {
	const name = "STAMPEDE_PACKED_TOKEN"
	in := Input{"url": {{Text: "api.test/{{env." + name + "}}"}}}
	_, packed := pack(t, in, environmentOf(map[string]string{name: "leaders", "HTTP_PROXY": "leader.test:1"}))

	pod, err := Unpack(bytes.NewReader(packed), 0, 2, environmentOf(map[string]string{name: "pods", "HTTP_PROXY": "pod.test:1"}))
	testkit.NoError(t, err)
	testkit.Equal(t, "variables", pod.Requests.Variables, map[string]string{name: "leaders"})
	testkit.Equal(t, "proxy", proxyOf(t, pod), "pod.test:1")
	testkit.Equal(t, "the variable in this process", os.Getenv(name), "")
}

func TestTheCertificateOfACurlCommandTravelsToPods(t *testing.T) {
	pem := testkit.File(t, "c.pem", testkit.Certificate())
	commands := testkit.File(t, "t", "curl https://api.test -E '"+pem+"' --cacert '"+pem+"'")
	leader, packed := pack(t, Input{"targets": {{Text: commands}}}, nil)
	testkit.NoError(t, os.Remove(pem))

	pod, err := Unpack(bytes.NewReader(packed), 0, 2, nil)
	testkit.NoError(t, err)
	testkit.Equal(t, "certificate", pod.Transport.Certificate.Certificate, leader.Transport.Certificate.Certificate)
	testkit.Equal(t, "has authorities", pod.Transport.Roots != nil, true)
}
