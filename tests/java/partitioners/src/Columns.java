import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.hadoop.io.Text;

/** A key's columns. With types, tabs part its cells and {@code \N} is null; without, it is a string. */
final class Columns {
  final List<String> types;
  private final boolean isTyped;

  Columns(List<String> types) {
    isTyped = !types.isEmpty();
    this.types = isTyped ? types : List.of("string");
  }

  /** The cells, each made into an engine's own object by {@code read}, which gets its index. */
  Object[] read(byte[] key, BiFunction<Integer, Text, Object> read) {
    if (!isTyped) {
      return new Object[] {read.apply(0, new Text(key))};
    }
    String[] cells = new String(key, ISO_8859_1).split("\t", -1);
    Object[] values = new Object[cells.length];
    for (int i = 0; i < cells.length; i++) {
      values[i] = cells[i].equals("\\N") ? null : read.apply(i, new Text(cells[i].getBytes(ISO_8859_1)));
    }
    return values;
  }

  /** The cells as the JDK's own classes. */
  Object[] boxed(byte[] key) {
    return read(key, (i, cell) -> box(types.get(i), cell.toString()));
  }

  static Object box(String type, String cell) {
    return switch (type) {
      case "string", "varchar" -> cell;
      case "boolean" -> Boolean.valueOf(cell);
      case "tinyint" -> Byte.valueOf(cell);
      case "smallint" -> Short.valueOf(cell);
      case "int" -> Integer.valueOf(cell);
      case "bigint" -> Long.valueOf(cell);
      case "float" -> Float.valueOf(cell);
      case "double" -> Double.valueOf(cell);
      case "uuid" -> UUID.fromString(cell);
      default -> throw new AssertionError("the JDK has no one class for " + type);
    };
  }
}
