import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.spark.HashPartitioner;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.Tuple2;
import scala.Tuple3;
import scala.Tuple4;
import scala.jdk.javaapi.CollectionConverters;

/** Where Spark's shuffles put a key. */
final class Spark {
  /** Several columns are a Scala tuple. */
  static ToIntFunction<byte[]> rdd(Columns columns, int n) {
    var partitioner = new HashPartitioner(n);
    return key -> partitioner.getPartition(one(columns.boxed(key)));
  }

  /** The cells are cast from strings by Spark itself. */
  static ToIntFunction<byte[]> sql(Columns columns, int n) {
    List<Expression> casts = new ArrayList<>();
    for (String type : columns.types) {
      Expression cell = new BoundReference(casts.size(), DataTypes.StringType, true);
      boolean isText = type.equals("string") || type.equals("varchar");
      casts.add(isText ? cell : new Cast(cell, dataType(type), Option.apply("UTC"), EvalMode.ANSI()));
    }
    Expression id =
        new HashPartitioning(CollectionConverters.asScala(casts).toSeq(), n).partitionIdExpression();
    return key -> {
      Object[] cells = columns.read(key, (i, cell) -> UTF8String.fromBytes(cell.copyBytes()));
      return (Integer) id.eval(new GenericInternalRow(cells));
    };
  }

  private static DataType dataType(String type) {
    String name =
        switch (type) {
          case "tinyint" -> "byte";
          case "smallint" -> "short";
          case "int" -> "integer";
          case "bigint" -> "long";
          default -> type;
        };
    return DataType.fromJson('"' + name + '"');
  }

  private static Object one(Object[] values) {
    return switch (values.length) {
      case 1 -> values[0];
      case 2 -> new Tuple2<>(values[0], values[1]);
      case 3 -> new Tuple3<>(values[0], values[1], values[2]);
      case 4 -> new Tuple4<>(values[0], values[1], values[2], values[3]);
      default -> throw new AssertionError("too many columns");
    };
  }
}
