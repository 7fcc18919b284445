using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Understudy
{
    // understudy.h, with no unsafe code and no callbacks, which engines that compile ahead of time restrict.
    static class Native
    {
        const string Library = "understudy";
        const CallingConvention Cdecl = CallingConvention.Cdecl;

        public enum Kind { Null, Bool, Number, Text, List, Map }

#pragma warning disable 649 // The library sets these fields.
        public struct Error { public IntPtr Code, Message; }
        public struct Id { public IntPtr Text; }
        public struct Value { public IntPtr Key, Text; public List Items; public double Number; public Kind Kind; }
        public struct Message { public IntPtr Data; public UIntPtr Size; public int From; }
        public struct News { public List Changed, Removed, Gained, Lost, Denied, Messages; public int Skipped, Seat, Complete; }

        public struct Object
        {
            public IntPtr Id, Data;
            public UIntPtr Size;
            public IntPtr Previous;
            public UIntPtr PreviousSize;
            public double Age, PreviousAge;
            public int Owner, Mine, Priority;
        }

        public struct List
        {
            public IntPtr Items;
            public UIntPtr Count;

            public TTo[] Select<TFrom, TTo>(Func<TFrom, TTo> convert) where TFrom : struct
            {
                if (Count == UIntPtr.Zero) return Array.Empty<TTo>();
                var converted = new TTo[(int)Count];
                int stride = Marshal.SizeOf<TFrom>();
                for (int i = 0; i < converted.Length; i++) converted[i] = convert(Read<TFrom>(Items + i * stride));
                return converted;
            }
        }
#pragma warning restore 649

        public static T Read<T>(IntPtr at) where T : struct => Marshal.PtrToStructure<T>(at);

        public static byte[] Utf8(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static UIntPtr Size(byte[] data) => (UIntPtr)(data == null ? 0 : data.Length);

        public static byte[] Bytes(IntPtr data, UIntPtr size)
        {
            var bytes = new byte[(int)size];
            Marshal.Copy(data, bytes, 0, bytes.Length);
            return bytes;
        }

        public static string Text(IntPtr text)
        {
            if (text == IntPtr.Zero) return "";
            int size = 0;
            while (Marshal.ReadByte(text, size) != 0) size++;
            return Encoding.UTF8.GetString(Bytes(text, (UIntPtr)size));
        }

        public static UnderstudyException ToException(IntPtr error)
        {
            Error c = Read<Error>(error);
            return new UnderstudyException(Text(c.Code), Text(c.Message));
        }

        public static void Check(IntPtr error)
        {
            if (error != IntPtr.Zero) throw ToException(error);
        }

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_open(uint abi, byte[] config, out uint peer);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_close(uint peer, uint waitMilliseconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_host(uint peer, byte[] options);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_join(uint peer, byte[] target, byte[] options);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_leave(uint peer);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_state(uint peer, out int state);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_event(uint peer, out IntPtr json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_input(uint peer, byte[] json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_send(uint peer, ushort op, byte[] data, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_query(uint peer, byte[] what, out IntPtr json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_parse(uint peer, IntPtr json, out IntPtr value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_poll(uint peer, out IntPtr news);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_get(uint peer, byte[] id, out IntPtr found);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_all(uint peer, out IntPtr objects);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_set(uint peer, byte[] id, byte[] data, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_remove(uint peer, byte[] id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_give(uint peer, byte[] id, int seat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_take(uint peer, byte[] id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_set_priority(uint peer, byte[] id, int priority);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_tell(uint peer, int seat, byte[] data, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr understudy_set_idle(uint peer, int idle);
    }
}
