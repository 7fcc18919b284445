package transport

// Peers are DNS-SD instances of _understudy._udp.local, named by their ids,
// each with a PTR, SRV, TXT and A record.

import (
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	mdnsService = "_understudy._udp.local."
	mdnsTTL     = 10 // seconds
)

func mdnsQuery() []byte {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName(mdnsService), Type: dnsmessage.TypePTR, Class: dnsmessage.ClassINET}
	return mustPack(dnsmessage.Message{Questions: []dnsmessage.Question{question}})
}

func mdnsAnnouncement(key string, at netip.AddrPort) []byte {
	id := KeyText(key)
	instance, host := dnsmessage.MustNewName(id+"."+mdnsService), dnsmessage.MustNewName(id+".local.")
	record := func(name dnsmessage.Name, body dnsmessage.ResourceBody) dnsmessage.Resource {
		return dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: name, Class: dnsmessage.ClassINET, TTL: mdnsTTL}, Body: body}
	}
	return mustPack(dnsmessage.Message{
		Header: dnsmessage.Header{Response: true, Authoritative: true},
		Answers: []dnsmessage.Resource{
			record(dnsmessage.MustNewName(mdnsService), &dnsmessage.PTRResource{PTR: instance}),
			record(instance, &dnsmessage.SRVResource{Port: at.Port(), Target: host}),
			record(instance, &dnsmessage.TXTResource{TXT: []string{"addr=" + quicText(at) + "/p2p/" + id}}),
			record(host, &dnsmessage.AResource{A: at.Addr().As4()}),
		},
	})
}

func mustPack(m dnsmessage.Message) []byte {
	b, err := m.Pack()
	if err != nil {
		panic(err) // Only our own key and address go in.
	}
	return b
}

// parseMDNS reports whether a packet asks for our service, and whom it announces.
func parseMDNS(packet []byte) (asks bool, key string, at netip.AddrPort) {
	var m dnsmessage.Message
	if m.Unpack(packet) != nil {
		return false, "", at
	}
	if !m.Response {
		for _, q := range m.Questions {
			asks = asks || strings.EqualFold(q.Name.String(), mdnsService)
		}
		return asks, "", at
	}
	for _, r := range append(m.Answers, m.Additionals...) {
		txt, ok := r.Body.(*dnsmessage.TXTResource)
		if !ok || !strings.HasSuffix(strings.ToLower(r.Header.Name.String()), "."+mdnsService) {
			continue
		}
		for _, entry := range txt.TXT {
			if at, key, ok := splitAddr(strings.TrimPrefix(entry, "addr=")); ok {
				return false, key, at
			}
		}
	}
	return false, "", at
}
