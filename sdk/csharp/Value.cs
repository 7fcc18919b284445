using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Understudy
{
    /// <summary>JSON that has been read. A member that is missing is Null, so lookups can be chained.</summary>
    public sealed class Value : IReadOnlyList<Value>
    {
        /// <summary>JSON's null.</summary>
        public static readonly Value Null = new Value(new Native.Value());

        readonly Value[] items;

        internal readonly Native.Kind Kind;

        internal Value(Native.Value c)
        {
            Kind = c.Kind;
            Key = Native.Text(c.Key);
            Text = Native.Text(c.Text);
            Number = c.Number;
            items = c.Items.Select((Native.Value item) => new Value(item));
        }

        /// <summary>Whether it is null or missing.</summary>
        public bool IsNull => Kind == Native.Kind.Null;
        /// <summary>Its name in the map that has it, or "".</summary>
        public string Key { get; }
        /// <summary>Text, a number's exact digits, or "".</summary>
        public string Text { get; }
        /// <summary>A number, or 0.</summary>
        public double Number { get; }
        /// <summary>Number, as a whole number.</summary>
        public int Int => (int)Number;
        /// <summary>Whether it is true, or a number other than 0.</summary>
        public bool Bool => Number != 0;
        /// <summary>How many items a list or a map has.</summary>
        public int Count => items.Length;
        /// <summary>An item of a list.</summary>
        public Value this[int index] => items[index];
        /// <summary>A member of a map.</summary>
        public Value this[string key] => Array.Find(items, item => item.Key == key) ?? Null;

        /// <summary>The items of a list, or the members of a map.</summary>
        public IEnumerator<Value> GetEnumerator() => ((IEnumerable<Value>)items).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>It, as JSON.</summary>
        public override string ToString() => Json.Write(this);
    }

    // Writes options and inputs: anonymous objects, dictionaries, lists, Values and what is in them.
    static class Json
    {
        public static byte[] Encode(object value) => value == null ? null : Native.Utf8(Write(value));

        public static string Write(object value)
        {
            if (value == null) return "null";
            if (value is Value) return WriteValue((Value)value);
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string || value is char || value is Enum) return Quote(value.ToString());
            if (value is IConvertible) return Convert.ToString(value, CultureInfo.InvariantCulture);
            var map = value as IDictionary;
            if (map != null) return Map(map.Keys.Cast<object>(), key => key.ToString(), key => map[key]);
            if (value is IEnumerable) return List((IEnumerable)value);
            return Map(value.GetType().GetProperties(), property => property.Name, property => property.GetValue(value));
        }

        static string WriteValue(Value value)
        {
            switch (value.Kind)
            {
                case Native.Kind.Bool: return Write(value.Bool);
                case Native.Kind.Number: return value.Text;
                case Native.Kind.Text: return Quote(value.Text);
                case Native.Kind.List: return List(value);
                case Native.Kind.Map: return Map(value, member => member.Key, member => member);
                default: return "null";
            }
        }

        static string List(IEnumerable items) => "[" + string.Join(",", items.Cast<object>().Select(Write)) + "]";

        static string Map<T>(IEnumerable<T> members, Func<T, string> key, Func<T, object> value) =>
            "{" + string.Join(",", members.Select(member => Quote(key(member)) + ":" + Write(value(member)))) + "}";

        static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') quoted.AppendFormat("\\u{0:x4}", (int)c);
                else quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }
    }
}
