// The other side of rally.c, in C#. Give it the address that rally.c prints.
using System;
using System.Text;
using System.Threading;
using Understudy;

static class Rally
{
    static int Main(string[] args)
    {
        using (var peer = new Peer(new { listen = "127.0.0.1:0" }))
        {
            try
            {
                peer.Join(args.Length > 0 ? args[0] : "", new { name = "C#" });
                for (; ; Thread.Sleep(16)) Update(peer);
            }
            catch (UnderstudyException e)
            {
                Console.Error.WriteLine("rally: " + e.Message);
                return 1;
            }
        }
    }

    // In an engine, this is the method that runs on each frame.
    static void Update(Peer peer)
    {
        foreach (Value e in peer.Events())
        {
            if (e["event"].Text == "ready") peer.Chat("your serve");
        }
        News news = peer.World.Poll();
        LiveObject ball = news.Complete ? peer.World.Get("ball") : null;
        if (ball == null || !ball.Mine) return;

        // The ball also comes back when the other player stalls, so see who hit it last.
        int[] state = Array.ConvertAll(Encoding.UTF8.GetString(ball.Data).Split(' '), int.Parse);
        int hits = state[0] + 1;
        if (state[1] != news.Seat && peer.World.Set("ball", Encoding.UTF8.GetBytes($"{hits} {news.Seat}")))
        {
            Console.WriteLine($"hit {hits}");
        }
        peer.World.Give("ball", 1 - news.Seat);
    }
}
