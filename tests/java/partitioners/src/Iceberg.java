import java.math.BigDecimal;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.apache.hadoop.io.Text;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Iceberg's bucket transform. A null bucket comes out as a NullPointerException. */
final class Iceberg {
  static ToIntFunction<byte[]> bucket(Columns columns, int n) {
    String name = columns.types.get(0);
    Type type =
        switch (name) {
          case "varchar" -> Types.StringType.get();
          case "tinyint", "smallint" -> Types.IntegerType.get();
          case "bigint" -> Types.LongType.get();
          default -> Types.fromPrimitiveString(name);
        };
    var bucket = Transforms.bucket(n).bind(type);
    return key -> Objects.requireNonNull(bucket.apply(columns.read(key, (i, cell) -> read(type, cell))[0]));
  }

  private static Object read(Type type, Text cell) {
    String text = cell.toString();
    return switch (type.typeId()) {
      case INTEGER -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case TIMESTAMP -> {
        boolean hasZone = text.matches(".*(Z|[+-]\\d\\d:\\d\\d)");
        yield Literal.of(text.replace(' ', 'T')).to(hasZone ? Types.TimestampType.withZone() : type).value();
      }
      default -> Literal.of(text).to(type).value();
    };
  }
}
