using System;
using System.Collections.Generic;

namespace Understudy
{
    /// <summary>A room's live objects: see docs/engines.md. Call Poll on every frame.</summary>
    /// <remarks>
    /// An object can be lost at any moment, so a refused change is no exception:
    /// the method returns false, and <see cref="LastError"/> says why.
    /// </remarks>
    public sealed class World
    {
        /// <summary>The seat of a player who has none.</summary>
        public const int Watcher = -1;

        /// <summary>Given to Tell, all who are in the room, the sender too.</summary>
        public const int Everyone = -2;

        readonly Peer peer;

        internal World(Peer peer) { this.peer = peer; }

        /// <summary>Why the last change that was refused was refused.</summary>
        public UnderstudyException LastError { get; private set; }

        /// <summary>What has happened since the last call. Once the peer is outside, it throws the reason.</summary>
        public News Poll()
        {
            lock (peer.Reading)
            {
                IntPtr news;
                Native.Check(Native.understudy_poll(peer.Handle, out news));
                return new News(Native.Read<Native.News>(news));
            }
        }

        /// <summary>An object, or null if there is none.</summary>
        public LiveObject Get(string id)
        {
            lock (peer.Reading)
            {
                IntPtr found;
                Native.Check(Native.understudy_get(peer.Handle, Native.Utf8(id), out found));
                return found == IntPtr.Zero ? null : new LiveObject(Native.Read<Native.Object>(found));
            }
        }

        /// <summary>Every object, in the order of their ids.</summary>
        public IReadOnlyList<LiveObject> All()
        {
            lock (peer.Reading)
            {
                IntPtr all;
                Native.Check(Native.understudy_all(peer.Handle, out all));
                return Native.Read<Native.List>(all).Select((Native.Object o) => new LiveObject(o));
            }
        }

        /// <summary>Changes an object of this seat's, or spawns it if there is none.</summary>
        public bool Set(string id, byte[] data) => Done(Native.understudy_set(peer.Handle, Native.Utf8(id), data, Native.Size(data)));

        /// <summary>Ends an object of this seat's.</summary>
        public bool Remove(string id) => Done(Native.understudy_remove(peer.Handle, Native.Utf8(id)));

        /// <summary>Passes an object of this seat's to another.</summary>
        public bool Give(string id, int seat) => Done(Native.understudy_give(peer.Handle, Native.Utf8(id), seat));

        /// <summary>Asks for an object. A later Poll has it in Gained or in Denied.</summary>
        public bool Take(string id) => Done(Native.understudy_take(peer.Handle, Native.Utf8(id)));

        /// <summary>Sets how often an object is sent when not every change fits.</summary>
        public bool SetPriority(string id, int priority) => Done(Native.understudy_set_priority(peer.Handle, Native.Utf8(id), priority));

        /// <summary>Sends a message to a seat or to Everyone, once and in order.</summary>
        public bool Tell(int seat, byte[] data) => Done(Native.understudy_tell(peer.Handle, seat, data, Native.Size(data)));

        /// <summary>Given true, has this seat's objects pass to another, and it inherit none.</summary>
        public bool SetIdle(bool idle) => Done(Native.understudy_set_idle(peer.Handle, idle ? 1 : 0));

        bool Done(IntPtr error)
        {
            if (error != IntPtr.Zero) LastError = Native.ToException(error);
            return error == IntPtr.Zero;
        }
    }

    /// <summary>One thing in a World.</summary>
    public sealed class LiveObject
    {
        /// <summary>Its name.</summary>
        public string Id { get; }
        /// <summary>A seat.</summary>
        public int Owner { get; }
        /// <summary>Whether this seat should simulate it.</summary>
        public bool Mine { get; }
        /// <summary>See World.SetPriority.</summary>
        public int Priority { get; }
        /// <summary>The newest state.</summary>
        public byte[] Data { get; }
        /// <summary>Seconds since its owner set Data.</summary>
        public double Age { get; }
        /// <summary>The state before, for interpolation; the same if there was none.</summary>
        public byte[] Previous { get; }
        /// <summary>Seconds since its owner set Previous.</summary>
        public double PreviousAge { get; }

        internal LiveObject(Native.Object c)
        {
            Id = Native.Text(c.Id);
            Owner = c.Owner;
            Mine = c.Mine != 0;
            Priority = c.Priority;
            Data = Native.Bytes(c.Data, c.Size);
            Age = c.Age;
            Previous = Native.Bytes(c.Previous, c.PreviousSize);
            PreviousAge = c.PreviousAge;
        }
    }

    /// <summary>A message that World.Tell sent.</summary>
    public sealed class Note
    {
        /// <summary>A seat.</summary>
        public int From { get; }
        /// <summary>What it sent.</summary>
        public byte[] Data { get; }

        internal Note(Native.Message c)
        {
            From = c.From;
            Data = Native.Bytes(c.Data, c.Size);
        }
    }

    /// <summary>What has happened in a World since the last Poll.</summary>
    public sealed class News
    {
        /// <summary>This player's, or World.Watcher.</summary>
        public int Seat { get; }
        /// <summary>Whether every object has arrived.</summary>
        public bool Complete { get; }
        /// <summary>Objects that are new, or have another state, owner or priority.</summary>
        public IReadOnlyList<LiveObject> Changed { get; }
        /// <summary>Those that have ended.</summary>
        public IReadOnlyList<string> Removed { get; }
        /// <summary>Those that have become this seat's, other than by its spawning them.</summary>
        public IReadOnlyList<string> Gained { get; }
        /// <summary>Those that are no longer this seat's.</summary>
        public IReadOnlyList<string> Lost { get; }
        /// <summary>Those that it tried to take, and did not get.</summary>
        public IReadOnlyList<string> Denied { get; }
        /// <summary>In the same order everywhere.</summary>
        public IReadOnlyList<Note> Messages { get; }
        /// <summary>How many messages were dropped because thousands were unread.</summary>
        public int Skipped { get; }

        internal News(Native.News c)
        {
            Seat = c.Seat;
            Complete = c.Complete != 0;
            Changed = c.Changed.Select((Native.Object o) => new LiveObject(o));
            Removed = Ids(c.Removed);
            Gained = Ids(c.Gained);
            Lost = Ids(c.Lost);
            Denied = Ids(c.Denied);
            Messages = c.Messages.Select((Native.Message m) => new Note(m));
            Skipped = c.Skipped;
        }

        static string[] Ids(Native.List ids) => ids.Select((Native.Id id) => Native.Text(id.Text));
    }
}
