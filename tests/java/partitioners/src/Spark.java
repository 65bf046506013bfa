import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.hadoop.io.Text;
import org.apache.spark.HashPartitioner;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.jdk.javaapi.CollectionConverters;

/** Where Spark's shuffles put a string key. */
final class Spark {
  static ToIntFunction<byte[]> rdd(int n) {
    var partitioner = new HashPartitioner(n);
    return key -> partitioner.getPartition(new Text(key).toString());
  }

  static ToIntFunction<byte[]> sql(int n) {
    List<Expression> columns = List.of(new BoundReference(0, DataTypes.StringType, false));
    Expression id =
        new HashPartitioning(CollectionConverters.asScala(columns).toSeq(), n)
            .partitionIdExpression();
    return key ->
        (Integer) id.eval(new GenericInternalRow(new Object[] {UTF8String.fromBytes(key)}));
  }
}
