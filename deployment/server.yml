# For `ocrd network processing-server`, as compose.yml starts it. The placeholders are filled in there.
# RabbitMQ, MongoDB and the workers are started outside the server.
internal_callback_url: http://${SERVER_HOST}:${SERVER_PORT}
use_tcp_mets: true
process_queue:
  address: ${QUEUE_HOST}
  port: ${QUEUE_PORT}
  skip_deployment: true
  credentials:
    username: ocrd
    password: "${QUEUE_PASSWORD}"
database:
  address: ${DATABASE_HOST}
  port: ${DATABASE_PORT}
  skip_deployment: true
hosts: []
