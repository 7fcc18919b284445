// Understudy for C#. docs/engines.md is the manual, and sdk/c/understudy.h says what each call does.
using System;
using System.Collections.Generic;

namespace Understudy
{
    /// <summary>Where a peer is.</summary>
    public enum PeerState
    {
        /// <summary>In no room. It can host or join.</summary>
        Outside,
        /// <summary>Hosting or joining has begun.</summary>
        Entering,
        /// <summary>In a room.</summary>
        Inside,
        /// <summary>Handing over.</summary>
        Leaving,
    }

    /// <summary>Why a call failed. Its message can be shown to a player.</summary>
    public sealed class UnderstudyException : Exception
    {
        /// <summary>Such as "password", "not_owner" or "closed".</summary>
        public string Code { get; }

        internal UnderstudyException(string code, string message) : base(message) { Code = code; }
    }

    /// <summary>A socket, and at most one room. Only Dispose waits, and any thread may call.</summary>
    public sealed class Peer : IDisposable
    {
        const uint Abi = 1;
        const uint CloseWaitMilliseconds = 5000;

        static readonly HashSet<uint> Open = new HashSet<uint>();

        // The library outlives this code, as when Unity reloads its scripts, and a peer would stay in its room.
        static Peer()
        {
            AppDomain.CurrentDomain.DomainUnload += CloseAll;
            AppDomain.CurrentDomain.ProcessExit += CloseAll;
        }

        static void CloseAll(object sender, EventArgs e)
        {
            lock (Open)
            {
                foreach (uint handle in Open) Native.understudy_close(handle, CloseWaitMilliseconds);
                Open.Clear();
            }
        }

        internal readonly uint Handle;

        // Held from a call until its result has been copied, since the next call frees that.
        internal readonly object Reading = new object();

        /// <summary>The live objects of whichever room the peer is in.</summary>
        public World World { get; }

        /// <summary>Starts a peer. config is as in <c>new { listen = "127.0.0.1:0" }</c>.</summary>
        public Peer(object config = null)
        {
            Native.Check(Native.understudy_open(Abi, Json.Encode(config), out Handle));
            lock (Open) Open.Add(Handle);
            World = new World(this);
        }

        /// <summary>Hands over, for up to five seconds, and frees the socket.</summary>
        public void Dispose()
        {
            lock (Reading) Native.understudy_close(Handle, CloseWaitMilliseconds);
            lock (Open) Open.Remove(Handle);
        }

        /// <summary>Where the peer is now.</summary>
        public PeerState State
        {
            get
            {
                int state;
                Native.Check(Native.understudy_state(Handle, out state));
                return (PeerState)state;
            }
        }

        /// <summary>Begins to open a room, as in <c>new { name = "Ann", players = 4 }</c>.</summary>
        public void Host(object options = null) => Native.Check(Native.understudy_host(Handle, Json.Encode(options)));

        /// <summary>Begins to join by an invite, an address or a room's name.</summary>
        public void Join(string target, object player = null) =>
            Native.Check(Native.understudy_join(Handle, Native.Utf8(target), Json.Encode(player)));

        /// <summary>Begins to leave, or gives up entering.</summary>
        public void Leave() => Native.Check(Native.understudy_leave(Handle));

        /// <summary>Takes the events that wait. The member "event" names each.</summary>
        public IEnumerable<Value> Events()
        {
            for (Value next = NextEvent(); !next.IsNull; next = NextEvent()) yield return next;
        }

        /// <summary>Sends an input, as in <c>new { op = "CMSG_TURN", x = 7, y = 7 }</c>.</summary>
        public void Input(object input) => Native.Check(Native.understudy_input(Handle, Json.Encode(input)));

        /// <summary>Sends one of the game's packets as bytes.</summary>
        public void Send(ushort op, byte[] data = null) => Native.Check(Native.understudy_send(Handle, op, data, Native.Size(data)));

        /// <summary>Says a line to the room.</summary>
        public void Chat(string text) => Input(new Dictionary<string, string> { { "op", "CHAT" }, { "text", text } });

        /// <summary>Asks for the next match.</summary>
        public void Ready() => Input(new Dictionary<string, string> { { "op", "READY" } });

        /// <summary>The rooms found on the LAN so far.</summary>
        public Value Rooms() => Query("rooms");

        /// <summary>The progress of a module's download.</summary>
        public Value Fetching() => Query("fetching");

        /// <summary>The roster, the chat and the invite.</summary>
        public Value Status() => Query("status");

        /// <summary>The predicted game's description of this player's screen.</summary>
        public Value View() => Query("view");

        /// <summary>The predicted game, as the packets that a bot would be given.</summary>
        public Value Observation() => Query("observation");

        Value NextEvent()
        {
            lock (Reading)
            {
                IntPtr json;
                Native.Check(Native.understudy_event(Handle, out json));
                return json == IntPtr.Zero ? Value.Null : Parse(json);
            }
        }

        Value Query(string what)
        {
            lock (Reading)
            {
                IntPtr json;
                Native.Check(Native.understudy_query(Handle, Native.Utf8(what), out json));
                return Parse(json);
            }
        }

        Value Parse(IntPtr json)
        {
            IntPtr tree;
            Native.Check(Native.understudy_parse(Handle, json, out tree));
            return new Value(Native.Read<Native.Value>(tree));
        }
    }
}
