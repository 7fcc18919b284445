package transport

// Peers are DNS-SD instances of _understudy._udp.local, named by their ids,
// each with a PTR, SRV, TXT and A record.

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	mdnsService = "_understudy._udp.local."
	mdnsTTL     = 120 // seconds
	oneShotTTL  = 10
)

func mdnsQuery() []byte {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName(mdnsService), Type: dnsmessage.TypePTR, Class: dnsmessage.ClassINET}
	return mustPack(dnsmessage.Message{Questions: []dnsmessage.Question{question}})
}

func mdnsAnnouncement(key string, at netip.AddrPort, ttl uint32) []byte {
	return mustPack(mdnsRecords(key, at, ttl))
}

// mdnsOneShotAnswer repeats the query's number and question, as a plain DNS client needs.
func mdnsOneShotAnswer(query []byte, key string, at netip.AddrPort) []byte {
	var asked dnsmessage.Message
	answer := mdnsRecords(key, at, oneShotTTL)
	if asked.Unpack(query) == nil {
		if i := slices.IndexFunc(asked.Questions, asksForService); i >= 0 {
			answer.ID, answer.Questions = asked.ID, asked.Questions[i:i+1]
		}
	}
	return mustPack(answer)
}

func asksForService(q dnsmessage.Question) bool {
	return strings.EqualFold(q.Name.String(), mdnsService) && (q.Type == dnsmessage.TypePTR || q.Type == dnsmessage.TypeALL)
}

func mdnsRecords(key string, at netip.AddrPort, ttl uint32) dnsmessage.Message {
	id := KeyText(key)
	instance, host := dnsmessage.MustNewName(id+"."+mdnsService), dnsmessage.MustNewName(id+".local.")
	record := func(name dnsmessage.Name, body dnsmessage.ResourceBody) dnsmessage.Resource {
		return dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: name, Class: dnsmessage.ClassINET, TTL: ttl}, Body: body}
	}
	return dnsmessage.Message{
		Header: dnsmessage.Header{Response: true, Authoritative: true},
		Answers: []dnsmessage.Resource{
			record(dnsmessage.MustNewName(mdnsService), &dnsmessage.PTRResource{PTR: instance}),
			record(instance, &dnsmessage.SRVResource{Port: at.Port(), Target: host}),
			record(instance, &dnsmessage.TXTResource{TXT: []string{"addr=" + quicText(at) + "/p2p/" + id}}),
			record(host, &dnsmessage.AResource{A: at.Addr().As4()}),
		},
	}
}

func mustPack(m dnsmessage.Message) []byte {
	b, err := m.Pack()
	if err != nil {
		panic(err) // Only our own key and address go in.
	}
	return b
}

// parseMDNS reports whether a packet asks for our service, and whom it announces.
func parseMDNS(packet []byte) (asks bool, seen sighting) {
	var m dnsmessage.Message
	if m.Unpack(packet) != nil {
		return false, seen
	}
	if !m.Response {
		return slices.ContainsFunc(m.Questions, asksForService), seen
	}
	for _, r := range append(m.Answers, m.Additionals...) {
		txt, ok := r.Body.(*dnsmessage.TXTResource)
		if !ok || !strings.HasSuffix(strings.ToLower(r.Header.Name.String()), "."+mdnsService) {
			continue
		}
		for _, entry := range txt.TXT {
			if at, key, ok := splitAddr(strings.TrimPrefix(entry, "addr=")); ok {
				return false, sighting{key: key, at: at, life: time.Duration(min(r.Header.TTL, mdnsTTL)) * time.Second}
			}
		}
	}
	return false, seen
}
