// Checks the binding's declarations against the library, and that Go and Mono can share signals.
using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Understudy;

static class BindingTest
{
    static void Assert(bool condition, string what)
    {
        if (!condition) throw new Exception("not so: " + what);
    }

    static void Await(Func<bool> condition)
    {
        for (DateTime deadline = DateTime.UtcNow.AddMinutes(2); !condition(); Thread.Sleep(5))
        {
            Assert(DateTime.UtcNow < deadline, "it came true in time");
        }
    }

    static Value AwaitEvent(Peer peer, string key, string text)
    {
        Value found = null;
        Await(() => (found = peer.Events().FirstOrDefault(e => e[key].Text == text)) != null);
        return found;
    }

    static string CodeOf(Action call)
    {
        try { call(); }
        catch (UnderstudyException e) { return e.Code; }
        return "";
    }

    static void TestObjects(Peer peer)
    {
        World world = peer.World;
        byte[] data = { 1, 0, 255 };
        peer.Host(new { name = "Zoë" });
        Await(() =>
        {
            News news = world.Poll();
            if (news.Complete) world.Set("bäll", data);
            return news.Changed.Any(o => o.Mine);
        });
        Await(() => world.SetPriority("bäll", 7) && world.Get("bäll").Priority == 7);
        LiveObject ball = world.All().Single();
        Assert(ball.Id == "bäll" && ball.Owner == 0 && ball.Data.SequenceEqual(data) && ball.Previous.SequenceEqual(data), "the ball is as set");
        Assert(world.Get("bat") == null && !world.Take("bat") && world.LastError.Code == "no_object", "there is no bat");
        Assert(world.Tell(World.Everyone, data), "a message is taken");
        Await(() => world.Poll().Messages.Any(m => m.From == 0 && m.Data.SequenceEqual(data)));
        Await(() => world.Poll().Complete && world.Remove("bäll"));
        Await(() => world.Poll().Removed.Contains("bäll"));
        Assert(world.SetIdle(true), "it can idle");

        const string line = "a \"quote\" and a \\";
        peer.Chat(line);
        Value chat = AwaitEvent(peer, "event", "chat");
        Assert(chat["text"].Text == line && chat["name"].Text == "Zoë" && chat["no"]["such"].IsNull, "the chat is as said");
        peer.Leave();
        Await(() => peer.State == PeerState.Outside);
    }

    static void TestGame(Peer peer)
    {
        peer.Host(new { game = "gomoku", bots = 1, set = new { size = 9 } });
        AwaitEvent(peer, "event", "ready");
        peer.Ready();
        AwaitEvent(peer, "op", "MSG_TURN");
        Assert(peer.View()["view"]["pick"].Text == "CMSG_TURN" && peer.Status()["playing"].Bool, "gomoku is being played");
        peer.Input(new { op = "CMSG_TURN", x = 0, y = 8 });
        Await(() => peer.Observation()["observation"][0]["moves"].Any(move => move.ToString() == "{\"x\":0,\"y\":8}"));
        Assert(CodeOf(() => peer.Send(0x200, new byte[2000])) == "too_large", "a long packet is refused");
    }

    // Mono stops threads for its collector, and finds null references, with signals.
    static void TestSignals(Peer peer)
    {
        var collector = new Thread(() =>
        {
            for (int i = 0; i < 100; i++, Thread.Sleep(1)) GC.Collect();
        });
        collector.Start();
        do
        {
            var onStack = new object();
            var watch = new WeakReference(onStack);
            for (int i = 0; i < 100; i++) peer.World.Get("none");
            Assert(watch.IsAlive, "a collection during a call sees the caller's stack");
            GC.KeepAlive(onStack);
            try
            {
                Assert(peer.World.Get("none").Mine, "a null reference throws");
            }
            catch (NullReferenceException) { }
        } while (collector.IsAlive);
    }

    static void HostAndForget()
    {
        var peer = new Peer(new { listen = "127.0.0.1:0" });
        peer.Host();
        AppDomain.CurrentDomain.SetData("address", AwaitEvent(peer, "event", "ready")["addr"].Text);
    }

    // Unity reloads its scripts by unloading their domain.
    static void TestReload()
    {
        AppDomain scripts = AppDomain.CreateDomain("scripts");
        scripts.DoCallBack(HostAndForget);
        int port = int.Parse(((string)scripts.GetData("address")).Split(':')[1]);
        AppDomain.Unload(scripts);
        new UdpClient(new IPEndPoint(IPAddress.Loopback, port)).Close(); // It throws if the peer still has the port.
    }

    static void Main()
    {
        TestReload();
        var peer = new Peer(new { listen = "127.0.0.1:0" });
        Assert(CodeOf(() => peer.World.Poll()) == "closed" && CodeOf(() => peer.Join(null)) == "argument", "misuse has a code");
        TestObjects(peer);
        TestGame(peer);
        TestSignals(peer);
        peer.Dispose();
        peer.Dispose();
        Assert(CodeOf(peer.Leave) == "handle", "a disposed peer refuses");
        Console.WriteLine("csharp: passed");
    }
}
