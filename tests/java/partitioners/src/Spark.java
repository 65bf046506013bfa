import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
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
import scala.jdk.javaapi.CollectionConverters;

/** Where Spark's shuffles put a key. */
final class Spark {
  private static final ClassLoader SCALA_2_12 = besideThisJar("scala-2.12.jar");

  /** Several columns are a tuple of this version of Scala. */
  static ToIntFunction<byte[]> rdd(Columns columns, int n, String scala) {
    var partitioner = new HashPartitioner(n);
    ClassLoader loader = scala.equals("2.12") ? SCALA_2_12 : Spark.class.getClassLoader();
    return key -> partitioner.getPartition(one(columns.boxed(key), loader));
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

  private static Object one(Object[] values, ClassLoader scala) {
    if (values.length == 1) {
      return values[0];
    }
    try {
      return scala.loadClass("scala.Tuple" + values.length).getConstructors()[0].newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static ClassLoader besideThisJar(String jar) {
    try {
      URL own = Spark.class.getProtectionDomain().getCodeSource().getLocation();
      return new URLClassLoader(new URL[] {new URL(own, jar)}, null);
    } catch (MalformedURLException e) {
      throw new AssertionError(e);
    }
  }
}
