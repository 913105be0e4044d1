openapi: 3.1.0
info:
  title: hopmap
  description: Density, intrinsic dimension, edge direction and a map from a k-nearest-neighbour graph
    or a point cloud. Submit a job, wait for it, fetch its result.
  license:
    name: MIT
    identifier: MIT
  version: 0.2.0
paths:
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List jobs, newest first
      operationId: list_jobs
      parameters:
      - name: status
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Status'
      - name: name
        in: query
        description: The whole name, exactly.
        required: false
        schema:
          title: Name
          description: The whole name, exactly.
          type: string
      - name: tag
        in: query
        description: If repeated, the job must have them all.
        required: false
        schema:
          title: Tag
          maxItems: 20
          type: array
          items:
            type: string
          description: If repeated, the job must have them all.
          default: []
      - name: search
        in: query
        description: Part of the name or of a tag, in either case. A page may be short without being the
          last.
        required: false
        schema:
          title: Search
          description: Part of the name or of a tag, in either case. A page may be short without being
            the last.
          maxLength: 200
          type: string
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 500
          minimum: 1.0
          type: integer
          default: 50
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          title: Cursor
          description: The `next_cursor` of the page before.
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
        '422':
          description: '`invalid_input`: The input or an option is not valid.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
    post:
      tags:
      - jobs
      summary: Submit a graph or a point cloud
      description: Answers 202, or 200 if the job has ended. The `Location` header names the job.
      operationId: submit_job
      parameters:
      - name: Idempotency-Key
        in: header
        description: The same request under the same key gives the same job. Another request gets 422.
        required: false
        schema:
          title: Idempotency-Key
          description: The same request under the same key gives the same job. Another request gets 422.
          maxLength: 255
          minLength: 1
          type: string
      - name: wait
        in: query
        description: Hold the reply until the job ends, for at most this many seconds.
        required: false
        schema:
          title: Wait
          maximum: 60
          minimum: 0.0
          type: number
          description: Hold the reply until the job ends, for at most this many seconds.
          default: 0
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JsonJob'
            examples:
              neighbors:
                summary: Twelve vertices on a ring
                value:
                  neighbors:
                  - - 1
                    - 11
                    - 2
                    - 10
                  - - 2
                    - 0
                    - 3
                    - 11
                  - - 3
                    - 1
                    - 4
                    - 0
                  - - 4
                    - 2
                    - 5
                    - 1
                  - - 5
                    - 3
                    - 6
                    - 2
                  - - 6
                    - 4
                    - 7
                    - 3
                  - - 7
                    - 5
                    - 8
                    - 4
                  - - 8
                    - 6
                    - 9
                    - 5
                  - - 9
                    - 7
                    - 10
                    - 6
                  - - 10
                    - 8
                    - 11
                    - 7
                  - - 11
                    - 9
                    - 0
                    - 8
                  - - 0
                    - 10
                    - 1
                    - 9
              points:
                summary: The density of named points
                value:
                  points:
                  - - 0
                    - 0
                  - - 1
                    - 0.1
                  - - 0.2
                    - 1
                  - - 1.3
                    - 1.2
                  - - 0.5
                    - 0.6
                  - - 4
                    - 3
                  ids:
                  - a
                  - b
                  - c
                  - d
                  - e
                  - far
                  k: 2
                  compute:
                  - density
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadJob'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          description: '`bad_request`: The request is malformed. `incomplete_upload`: The upload was cut
            off.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '`too_large`: The request is too large.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: '`unsupported_media_type`: The body is neither JSON nor a form.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `idempotency_key_reused`: The key belongs to another request.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '`not_found`: Not found.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: '`queue_full`: The queue is full.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: '`storage_full`: The server''s disk is full.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Get a job's status, progress and summary
      operationId: show_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: wait
        in: query
        description: Hold the reply until the job ends, for at most this many seconds.
        required: false
        schema:
          title: Wait
          maximum: 60
          minimum: 0.0
          type: number
          description: Hold the reply until the job ends, for at most this many seconds.
          default: 0
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          description: '`not_found`: Not found.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
    delete:
      tags:
      - jobs
      summary: Stop a job and remove its data
      operationId: delete_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '204':
          description: No Content
        '404':
          description: '`not_found`: Not found.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Stop a job
      description: Cancelling a cancelled job changes nothing.
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          description: '`not_found`: Not found.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`already_finished`: The job has already finished.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/result:
    get:
      tags:
      - results
      summary: Get the summary and the vertex table as JSON
      operationId: get_result
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobResult'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/result.hopmap:
    get:
      tags:
      - results
      summary: Download the whole result, for `hopmap.load`
      operationId: get_saved_result
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The saved result
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/vertices.csv:
    get:
      tags:
      - results
      summary: Download the vertex table as CSV
      description: Text that a spreadsheet would run as a formula gets a leading apostrophe.
      operationId: get_vertices_csv
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/vertices.parquet:
    get:
      tags:
      - results
      summary: Download the vertex table as Parquet
      operationId: get_vertices_parquet
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/vertices/{vertex}:
    get:
      tags:
      - results
      summary: Get one vertex, whom it lists and who lists it
      operationId: get_vertex
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: vertex
        in: path
        description: The vertex's id, percent-encoded.
        required: true
        schema:
          title: Vertex
          type: string
          description: The vertex's id, percent-encoded.
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Vertex'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/clusters.csv:
    get:
      tags:
      - results
      summary: Download a row for each cluster as CSV
      operationId: get_clusters_csv
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/edges.csv:
    get:
      tags:
      - results
      summary: Download the directed graph as CSV
      operationId: get_edges_csv
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/edges.parquet:
    get:
      tags:
      - results
      summary: Download the directed graph as Parquet
      operationId: get_edges_parquet
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/edges.json:
    get:
      tags:
      - results
      summary: Download the directed graph as JSON
      operationId: get_edges_json
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EdgeColumns'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/edges.mtx:
    get:
      tags:
      - results
      summary: Download the directed graph in Matrix Market format
      description: Rows and columns count from 1, in the order of the vertex table.
      operationId: get_edges_mtx
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The table
          content:
            text/plain:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/plot.png:
    get:
      tags:
      - results
      summary: Get a picture of the map, coloured by any column
      operationId: get_plot
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: color
        in: query
        description: A column of the vertex table. By default the density, or else the in-degree.
        required: false
        schema:
          title: Color
          description: A column of the vertex table. By default the density, or else the in-degree.
          examples:
          - in_degree
          type: string
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The picture
          content:
            image/png:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/columns:
    get:
      tags:
      - viewing
      summary: List the columns that can be drawn
      description: <br/>These are all but `id` and those that hold only nulls.
      operationId: list_columns
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: categories
        in: query
        description: False leaves them null, which spares counting the values of every label.
        required: false
        schema:
          title: Categories
          type: boolean
          description: False leaves them null, which spares counting the values of every label.
          default: true
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ColumnList'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/column.f32:
    get:
      tags:
      - viewing
      summary: Download a column as little-endian float32
      description: <br/>Null is NaN. A column with categories holds positions in their list, and NaN for
        other values.
      operationId: get_column
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: name
        in: query
        required: true
        schema:
          title: Name
          type: string
          examples:
          - in_degree
      - name: categories
        in: query
        description: False gives the numbers themselves, even of a column with categories.
        required: false
        schema:
          title: Categories
          type: boolean
          description: False gives the numbers themselves, even of a column with categories.
          default: true
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: Four bytes for each vertex.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/legend:
    get:
      tags:
      - viewing
      summary: Get the legend of a column's colours
      operationId: get_legend
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: name
        in: query
        required: true
        schema:
          title: Name
          type: string
          examples:
          - in_degree
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Legend'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/colors.u8:
    get:
      tags:
      - viewing
      summary: Download a column as the codes of its legend
      description: <br/>253 is a value that does not differ significantly from 0, 254 a category that
        is not in the<br/>legend, and 255 null.
      operationId: get_colors
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: name
        in: query
        required: true
        schema:
          title: Name
          type: string
          examples:
          - in_degree
      - name: scale_of
        in: query
        description: A job with the same column, whose legend to use.
        required: false
        schema:
          title: Scale Of
          description: A job with the same column, whose legend to use.
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: A byte for each vertex.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/spread:
    get:
      tags:
      - viewing
      summary: Get the histogram of a column of numbers, and the vertices at its ends
      operationId: get_spread
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: name
        in: query
        required: true
        schema:
          title: Name
          type: string
          examples:
          - in_degree
      - name: component
        in: query
        description: Count this component alone.
        required: false
        schema:
          title: Component
          description: Count this component alone.
          exclusiveMaximum: 2147483648.0
          minimum: 0.0
          type: integer
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Spread'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/recall:
    get:
      tags:
      - viewing
      summary: Measure the share of neighbours that a picture of two columns keeps
      operationId: get_recall
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: across
        in: query
        required: true
        schema:
          title: Across
          type: string
          examples:
          - embedding_1
      - name: up
        in: query
        required: true
        schema:
          title: Up
          type: string
          examples:
          - embedding_2
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recall'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/rows/{row}:
    get:
      tags:
      - viewing
      summary: Get a vertex by its row, with whom it lists and who lists it
      operationId: get_row
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: row
        in: path
        description: A position in the vertex table, from 0.
        required: true
        schema:
          title: Row
          minimum: 0.0
          type: integer
          description: A position in the vertex table, from 0.
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Row'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/ids:
    get:
      tags:
      - viewing
      summary: Name some rows, or search the ids
      description: '<br/>A search gives the ten best matches: the id itself, then those that begin with
        the text.'
      operationId: find_ids
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: rows
        in: query
        description: Up to 256 row numbers, comma-separated.
        required: false
        schema:
          title: Rows
          description: Up to 256 row numbers, comma-separated.
          pattern: ^[0-9]{1,10}(,[0-9]{1,10}){0,255}$
          type: string
          examples:
          - 0,1,2
      - name: search
        in: query
        description: Text that the ids contain, in either case. Used if there are no `rows`.
        required: false
        schema:
          title: Search
          maxLength: 200
          type: string
          description: Text that the ids contain, in either case. Used if there are no `rows`.
          default: ''
      - name: title
        in: query
        description: A column whose values to add.
        required: false
        schema:
          title: Title
          description: A column whose values to add.
          type: string
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamedRows'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/search:
    get:
      tags:
      - viewing
      summary: Search the ids and the labels
      description: <br/>Gives the ten best values. Case and accents are ignored, and a number must match
        whole.
      operationId: search
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: text
        in: query
        required: true
        schema:
          title: Text
          maxLength: 200
          minLength: 1
          type: string
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Matches'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/rows.u32:
    get:
      tags:
      - viewing
      summary: List the rows that have one value in a column
      operationId: find_rows
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: name
        in: query
        required: true
        schema:
          title: Name
          type: string
          examples:
          - in_degree
      - name: value
        in: query
        required: true
        schema:
          title: Value
          type: string
          examples:
          - '15'
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: Little-endian uint32.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/counterparts.i32:
    get:
      tags:
      - viewing
      summary: Give each vertex's row in another job, by its id, or −1
      operationId: match_rows
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: job
        in: query
        required: true
        schema:
          title: Job
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: Little-endian int32.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/images.png:
    get:
      tags:
      - viewing
      summary: Download the images of some rows as one tall strip
      description: <br/>Needs the `image_shape` option. An image is reduced to at most 64 pixels a side.
      operationId: get_images
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      - name: rows
        in: query
        description: Up to 256 row numbers, comma-separated.
        required: true
        schema:
          title: Rows
          pattern: ^[0-9]{1,10}(,[0-9]{1,10}){0,255}$
          type: string
          description: Up to 256 row numbers, comma-separated.
          examples:
          - 0,1,2
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The images, the first on top.
          content:
            image/png:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/selection.csv:
    post:
      tags:
      - viewing
      summary: Download chosen rows of the vertex table
      operationId: download_selection
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
      requestBody:
        description: Row numbers as little-endian uint32.
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '404':
          description: '`not_found`: Not found. `not_computed`: The job did not compute this.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`not_finished`: The job has not finished. `cancelled`: The job was cancelled.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`invalid_input`: The input or an option is not valid. `limit_exceeded`: The input
            is past a limit. `not_converged`: A solver did not converge. `time_limit`: The job ran out
            of time. `memory_limit`: The job ran out of memory.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: Those rows of vertices.csv.
          content:
            text/csv:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/examples:
    get:
      tags:
      - examples
      summary: List the examples
      operationId: list_examples
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExampleList'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/examples/{name}:
    get:
      tags:
      - examples
      summary: Download an example
      operationId: get_example
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          type: string
          examples:
          - zipcodes
          - digits
      responses:
        '200':
          description: A file to upload.
          content:
            application/gzip:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        '404':
          description: '`not_found`: Not found.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /healthz:
    get:
      tags:
      - operations
      summary: Whether the API answers
      operationId: health
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
      security:
      - {}
  /readyz:
    get:
      tags:
      - operations
      summary: Whether a job submitted now would run
      operationId: readiness
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '503':
          description: A check failed
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Unreadiness'
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
      security:
      - {}
  /metrics:
    get:
      tags:
      - operations
      summary: Queue length, outcomes and seconds per stage
      operationId: metrics
      responses:
        '200':
          description: Prometheus's text format
          content:
            text/plain:
              schema:
                type: string
        default:
          description: Another error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
components:
  schemas:
    AlignedSummary:
      title: AlignedSummary
      required:
      - shared
      - added
      - removed
      type: object
      properties:
        shared:
          title: Shared
          type: integer
          description: How many ids the earlier result has too.
        added:
          title: Added
          type: integer
        removed:
          title: Removed
          type: integer
        median_move:
          title: Median Move
          anyOf:
          - type: number
          - type: 'null'
          description: Of the shared ids on the embedding, over the earlier map's root mean square radius.
        next_cluster:
          title: Next Cluster
          type: integer
          description: No result in this line has used this cluster number, or a higher one.
          default: 0
    Caveat:
      title: Caveat
      required:
      - code
      - message
      type: object
      properties:
        code:
          title: Code
          type: string
        message:
          title: Message
          type: string
      description: Something about the input that limits what the result means.
    Checks:
      title: Checks
      required:
      - store
      - broker
      - workers
      type: object
      properties:
        store:
          title: Store
          type: boolean
          description: The data directory can be written and has room.
        broker:
          title: Broker
          type: boolean
          description: The broker answers.
        workers:
          title: Workers
          type: boolean
          description: A job slot is alive.
    Cluster:
      title: Cluster
      required:
      - cluster
      - size
      type: object
      properties:
        cluster:
          title: Cluster
          type: integer
          description: Its number in the `cluster` column.
        size:
          title: Size
          type: integer
        name:
          title: Name
          anyOf:
          - type: string
          - type: 'null'
          description: The value that most of it has, of the one label that the clusters predict best.
        exemplars:
          title: Exemplars
          type: array
          items:
            type: string
          description: The ids of its densest members, densest first.
          default: []
        labels:
          title: Labels
          type: object
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/LabelShare'
          description: The commonest values of each label that is not a measurement.
          default: {}
        nearest:
          title: Nearest
          anyOf:
          - type: integer
          - type: 'null'
          description: The cluster that it is closest to joining. Null if no edge leads to one.
        valley_depth:
          title: Valley Depth
          anyOf:
          - type: number
          - type: 'null'
          description: The log of how much thinner the graph is between the two than within them.
    ClusterContrast:
      title: ClusterContrast
      required:
      - cluster
      - first
      - second
      - log_ratio
      - log_ratio_error
      - p_value
      type: object
      properties:
        cluster:
          title: Cluster
          type: integer
        first:
          title: First
          type: integer
          description: How many of its rows are of the first group.
        second:
          title: Second
          type: integer
        log_ratio:
          title: Log Ratio
          type: number
          description: The log of its share of the second group over its share of the first.
        log_ratio_error:
          title: Log Ratio Error
          type: number
        p_value:
          title: P Value
          type: number
          description: That it holds the groups in the proportion of the rest, corrected for the clusters'
            count.
    ClustersSummary:
      title: ClustersSummary
      type: object
      properties:
        count:
          title: Count
          type: integer
          default: 0
        unassigned:
          title: Unassigned
          type: integer
          description: How many rows are in no cluster, for want of links.
          default: 0
        largest:
          title: Largest
          type: array
          items:
            $ref: '#/components/schemas/Cluster'
          description: Up to a hundred, largest first. `clusters.csv` has them all.
          default: []
    Column:
      title: Column
      required:
      - name
      - title
      - role
      - source
      - description
      - dtype
      - error
      - names_rows
      - categories
      type: object
      properties:
        name:
          title: Name
          type: string
        title:
          title: Title
          type: string
        role:
          $ref: '#/components/schemas/Role'
        source:
          title: Source
          type: string
          description: The result that it belongs to, such as `embedding` for `embedding_1`.
        description:
          title: Description
          type: string
        dtype:
          title: Dtype
          type: string
          description: As Arrow names it.
        error:
          title: Error
          anyOf:
          - type: string
          - type: 'null'
          description: The column that holds its standard error.
        names_rows:
          title: Names Rows
          type: boolean
          description: It is text that differs from row to row, as titles do.
        categories:
          title: Categories
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
          description: The 100 commonest values. Null for a quantity.
    ColumnList:
      title: ColumnList
      required:
      - columns
      type: object
      properties:
        columns:
          title: Columns
          type: array
          items:
            $ref: '#/components/schemas/Column'
    CompareSummary:
      title: CompareSummary
      required:
      - label
      - first
      - second
      - p_value
      - differ
      type: object
      properties:
        label:
          title: Label
          type: string
        first:
          $ref: '#/components/schemas/Group'
        second:
          $ref: '#/components/schemas/Group'
          description: '`log_ratio` is positive where this group is the denser.'
        p_value:
          title: P Value
          type: number
          description: That the groups are drawn from one distribution, if rows are independent.
        differ:
          title: Differ
          type: boolean
          description: Whether `p_value` is below 0.05.
        clusters:
          title: Clusters
          type: array
          items:
            $ref: '#/components/schemas/ClusterContrast'
          description: Up to ten in which the groups differ, most clearly first.
          default: []
    DensitySummary:
      title: DensitySummary
      type: object
      properties:
        method:
          title: Method
          anyOf:
          - type: string
          - type: 'null'
        absolute:
          title: Absolute
          type: boolean
          description: If false, `log_density` is known only up to a constant in each component.
          default: false
        dimension:
          title: Dimension
          anyOf:
          - type: number
          - type: 'null'
          description: 'That of the volume which the density is per. If `absolute`, an estimate is made
            whole where

            the data allows just one whole number.'
        one_scale:
          title: One Scale
          anyOf:
          - type: boolean
          - type: 'null'
          description: 'All vertices can be compared: by distances, by a common threshold, or in one component.'
        unknown:
          title: Unknown
          type: integer
          description: How many rows are null, because they have no list of their own or too small a component.
          default: 0
        reason:
          title: Reason
          anyOf:
          - type: string
          - type: 'null'
          description: Why there is no estimate.
    DimensionPart:
      title: DimensionPart
      required:
      - dimension
      - share
      type: object
      properties:
        dimension:
          title: Dimension
          type: number
        share:
          title: Share
          type: number
          description: Of the vertices, from 0 to 1.
    DimensionSummary:
      title: DimensionSummary
      type: object
      properties:
        estimate:
          title: Estimate
          anyOf:
          - type: number
          - type: 'null'
        low:
          title: Low
          anyOf:
          - type: number
          - type: 'null'
          description: With `high`, a range that holds the truth about nine times in ten.
        high:
          title: High
          anyOf:
          - type: number
          - type: 'null'
        method:
          title: Method
          anyOf:
          - type: string
          - type: 'null'
        reason:
          title: Reason
          anyOf:
          - type: string
          - type: 'null'
          description: Why there is no estimate.
        parts:
          title: Parts
          type: array
          items:
            $ref: '#/components/schemas/DimensionPart'
          description: Empty unless parts of the graph differ in dimension. `local_dimension` shows where.
          default: []
    DirectedSummary:
      title: DirectedSummary
      required:
      - method
      - edges
      type: object
      properties:
        method:
          title: Method
          type: string
          description: '`given` if the input is returned as it is.'
        edges:
          title: Edges
          type: integer
        expected_correct:
          title: Expected Correct
          anyOf:
          - type: number
          - type: 'null'
          description: The share of the recovered edges that is expected to be right.
        reason:
          title: Reason
          anyOf:
          - type: string
          - type: 'null'
          description: Why an undirected input was left undirected.
    EdgeColumns:
      title: EdgeColumns
      required:
      - source
      - target
      type: object
      properties:
        source:
          title: Source
          type: array
          items:
            type: string
        target:
          title: Target
          type: array
          items:
            type: string
        confidence:
          title: Confidence
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
          description: Present where the direction was recovered.
    EigenmapSummary:
      title: EigenmapSummary
      required:
      - laplacian
      - eigenvalues
      type: object
      properties:
        laplacian:
          title: Laplacian
          enum:
          - normalized
          - unnormalized
          type: string
        eigenvalues:
          title: Eigenvalues
          type: array
          items:
            type: number
          description: One for each column, of the largest component.
        sweep:
          title: Sweep
          type: array
          items:
            $ref: '#/components/schemas/SweepStep'
          default: []
    EmbeddingSummary:
      title: EmbeddingSummary
      required:
      - method
      - recall
      type: object
      properties:
        method:
          title: Method
          type: string
        recall:
          title: Recall
          type: number
          description: The share of each vertex's neighbours that are also its nearest on the map.
    End:
      title: End
      required:
      - value
      - is_passed
      type: object
      properties:
        value:
          title: Value
          type: number
        text:
          title: Text
          anyOf:
          - type: string
          - type: 'null'
          description: The value exactly, if it is the user's own.
        meaning:
          title: Meaning
          anyOf:
          - type: string
          - type: 'null'
        is_passed:
          title: Is Passed
          type: boolean
          description: Some values lie beyond it, and get its colour.
    ExampleEntry:
      title: ExampleEntry
      required:
      - title
      - description
      - credit
      - url
      - file_name
      - options
      type: object
      properties:
        title:
          title: Title
          type: string
        description:
          title: Description
          type: string
        credit:
          title: Credit
          type: string
        url:
          title: Url
          type: string
          description: Where to fetch the file.
        file_name:
          title: File Name
          type: string
        options:
          title: Options
          type: object
          additionalProperties: true
          description: The options to upload it with.
    ExampleList:
      title: ExampleList
      required:
      - examples
      type: object
      properties:
        examples:
          title: Examples
          type: array
          items:
            $ref: '#/components/schemas/ExampleEntry'
    Extreme:
      title: Extreme
      required:
      - row
      - id
      - value
      type: object
      properties:
        row:
          title: Row
          type: integer
        id:
          title: Id
          type: string
        title:
          title: Title
          anyOf:
          - type: string
          - type: 'null'
          description: Its value in the column that was asked for as `title`.
        value:
          title: Value
          type: number
    GraphSummary:
      title: GraphSummary
      required:
      - kind
      - reason
      - ranked
      - returned
      - never_listed
      type: object
      properties:
        kind:
          title: Kind
          enum:
          - knn
          - thinned
          - truncated
          - threshold
          - union
          - other
          type: string
          description: '`knn`: each vertex''s k nearest. Such lists are `thinned` if links or vertices
            were dropped,

            `truncated` if each keeps a number of its nearest, and cut by a `threshold` on the score.

            A `union` has lost their direction. No `other` graph gets a density or a dimension.'
        reason:
          title: Reason
          type: string
        ranked:
          title: Ranked
          type: boolean
          description: The order of nearness within each list is known.
        returned:
          title: Returned
          type: number
          description: The share of arcs whose target lists their source.
        never_listed:
          title: Never Listed
          type: number
          description: The share of vertices that nobody lists.
      description: What the graph was taken for, and why.
    Group:
      title: Group
      required:
      - value
      - size
      type: object
      properties:
        value:
          title: Value
          type: string
        size:
          title: Size
          type: integer
    Health:
      title: Health
      type: object
      properties:
        status:
          title: Status
          type: string
          default: ok
          const: ok
    InputSummary:
      title: InputSummary
      required:
      - kind
      - vertices
      - edges
      - directed
      - k
      - components
      - notes
      type: object
      properties:
        kind:
          title: Kind
          enum:
          - points
          - adjacency
          - neighbors
          - edges
          type: string
        vertices:
          title: Vertices
          type: integer
        edges:
          title: Edges
          type: integer
          description: Ordered pairs without self loops, so an undirected edge counts twice.
        directed:
          title: Directed
          type: boolean
        k:
          title: K
          type: integer
        components:
          title: Components
          type: integer
          description: Weak components.
        notes:
          title: Notes
          type: array
          items:
            type: string
          description: How the input was read, and what was ignored.
        search:
          anyOf:
          - $ref: '#/components/schemas/SearchSummary'
          - type: 'null'
        graph:
          anyOf:
          - $ref: '#/components/schemas/GraphSummary'
          - type: 'null'
    Job:
      title: Job
      required:
      - id
      - status
      - progress
      - name
      - tags
      - team
      - source
      - keep_input
      - input_from
      - onto
      - align_to
      - created_at
      - started_at
      - finished_at
      - attempts
      - options
      - summary
      - seconds
      - error
      - links
      type: object
      properties:
        id:
          title: Id
          pattern: ^[0-9a-f]{38}$
          type: string
          examples:
          - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
        status:
          $ref: '#/components/schemas/Status'
        progress:
          $ref: '#/components/schemas/Progress'
        name:
          title: Name
          anyOf:
          - type: string
          - type: 'null'
          description: As given, or else that of the file.
        tags:
          title: Tags
          type: array
          items:
            type: string
        team:
          title: Team
          anyOf:
          - type: string
          - type: 'null'
          description: Of the token that submitted it.
        source:
          title: Source
          anyOf:
          - type: string
          - type: 'null'
        keep_input:
          title: Keep Input
          type: boolean
        input_from:
          title: Input From
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
            examples:
            - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
          - type: 'null'
        onto:
          title: Onto
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
            examples:
            - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
          - type: 'null'
        align_to:
          title: Align To
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
            examples:
            - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
          - type: 'null'
        created_at:
          title: Created At
          type: string
          format: date-time
        started_at:
          title: Started At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        finished_at:
          title: Finished At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        attempts:
          title: Attempts
          type: integer
          description: How often a worker has started the job.
        options:
          $ref: '#/components/schemas/Options'
          description: As sent, with defaults; once the job has succeeded, as they took effect.
        summary:
          anyOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        seconds:
          title: Seconds
          type: object
          additionalProperties:
            type: number
          description: The time that each stage took, once the job has ended.
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        links:
          title: Links
          type: object
          additionalProperties:
            type: string
          description: The paths of what can be fetched or done now.
    JobPage:
      title: JobPage
      required:
      - jobs
      - next_cursor
      type: object
      properties:
        jobs:
          title: Jobs
          type: array
          items:
            $ref: '#/components/schemas/Job'
          description: Newest first.
        next_cursor:
          title: Next Cursor
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
            examples:
            - 06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7
          - type: 'null'
          description: Null on the last page.
    JobResult:
      title: JobResult
      required:
      - summary
      - vertices
      type: object
      properties:
        summary:
          $ref: '#/components/schemas/Summary'
        vertices:
          title: Vertices
          type: object
          additionalProperties:
            type: array
            items: {}
          description: An array for each column, in the order of the input's rows.
    JsonJob:
      additionalProperties: false
      description: Options, and one of `points`, `adjacency`, `neighbors`, `edges`, `source`, `input_from`.
      properties:
        compute:
          default:
          - dimension
          - density
          - directed
          - embedding
          - eigenmap
          description: The results to return, or `all`.
          items:
            enum:
            - dimension
            - density
            - directed
            - embedding
            - eigenmap
            - clusters
            - outliers
            - local_dimension
            - all
            type: string
          minItems: 1
          title: Compute
          type: array
        k:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Neighbours per vertex, itself not counted. Measured from a graph; grows with n
            for points.
          title: K
        dimension:
          anyOf:
          - maximum: 1000
            minimum: 0.5
            type: number
          - type: 'null'
          default: null
          description: The intrinsic dimension, if you know it. Estimated otherwise.
          title: Dimension
        n_components:
          default: 2
          description: Columns of the embedding and of the eigenmap.
          maximum: 64
          minimum: 1
          title: N Components
          type: integer
        metric:
          default: euclidean
          description: How to compare points. `haversine` takes longitude and latitude in degrees.
          enum:
          - euclidean
          - cosine
          - haversine
          title: Metric
          type: string
        distances:
          anyOf:
          - enum:
            - ignore
            - rank
            - plain
            - squared
            - cosine
            - similarity
            type: string
          - type: 'null'
          default: null
          description: 'What a graph''s values are: `plain`, `squared`, `cosine` (1 − similarity) or `similarity`.

            `rank` uses only the order of each list, and `ignore` the links alone. The default is `plain`

            for points, and for a graph `rank` if its order tells nearness.'
          title: Distances
        dimension_method:
          default: auto
          description: '`auto` is `distance` where distances are known, else `overlap`.'
          enum:
          - auto
          - overlap
          - doubling
          - distance
          title: Dimension Method
          type: string
        density_method:
          default: auto
          description: '`auto` is `distance` where distances are known, else `balance`.'
          enum:
          - auto
          - balance
          - path
          - distance
          title: Density Method
          type: string
        direction_method:
          default: auto
          description: How to recover who lists whom from an undirected graph.
          enum:
          - auto
          - shared
          - learned
          - ordinal
          title: Direction Method
          type: string
        embedding_method:
          default: auto
          description: '`auto` chooses by the dimension and by the share of neighbours that each map keeps.'
          enum:
          - auto
          - mds
          - ordinal
          - tsne
          title: Embedding Method
          type: string
        laplacian:
          default: normalized
          description: The eigenmap solves Lf = λDf if `normalized`, else Lf = λf, with L = D − W.
          enum:
          - normalized
          - unnormalized
          title: Laplacian
          type: string
        sweep:
          default: []
          description: Further values of k at which to compute the eigenmap. Needs points or distances.
          items:
            minimum: 1
            type: integer
          maxItems: 16
          title: Sweep
          type: array
        resolution:
          default: 1.0
          description: Above 1 gives more clusters, and below 1 fewer.
          maximum: 100
          minimum: 0.01
          title: Resolution
          type: number
        compare:
          anyOf:
          - minLength: 1
            type: string
          - type: 'null'
          default: null
          description: 'A label with two values: find where the second, in sorted order, is denser than
            the first.

            It brings the clusters with it.'
          title: Compare
        image_shape:
          anyOf:
          - pattern: ^[1-9][0-9]{0,3}x[1-9][0-9]{0,3}$
            type: string
          - type: 'null'
          default: null
          description: Height x width, such as `8x8`, if each point is an image that the viewer should
            show.
          title: Image Shape
        seed:
          default: 0
          description: The same input, options, version and machine give the same result.
          maximum: 4294967295
          minimum: 0
          title: Seed
          type: integer
        kind:
          anyOf:
          - enum:
            - points
            - adjacency
            - neighbors
            - edges
            type: string
          - type: 'null'
          default: null
          description: What the file holds. Recognised from its content by default.
          title: Kind
        key:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The array to read from a file that holds several, such as `I` or `obsm/X_pca`.
          title: Key
        distance_key:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The array or column that holds the distances.
          title: Distance Key
        delimiter:
          anyOf:
          - maxLength: 2
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The character between the cells of a text file. Recognised by default.
          title: Delimiter
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The column that names each row.
          title: Id Column
        source_column:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The column of an edge list that says who lists.
          title: Source Column
        target_column:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The column of an edge list that says who is listed.
          title: Target Column
        label_columns:
          default: []
          description: Columns of the input to carry into the result.
          items:
            type: string
          title: Label Columns
          type: array
        name:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: To find the job by. The default is the name of the file.
          title: Name
        tags:
          default: []
          description: To find the job by.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Tags
          type: array
        source:
          anyOf:
          - maxLength: 1024
            type: string
          - type: 'null'
          default: null
          description: 'In place of data: `s3://bucket/key`, a file or a folder of parts, under `HOPMAP_SOURCES`.'
          title: Source
        keep_input:
          default: false
          description: Keep the input until the job is deleted, for `input_from` and for placing points.
          title: Keep Input
          type: boolean
        input_from:
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
          - type: 'null'
          default: null
          description: 'In place of data: the job whose kept input to run with these options.'
          title: Input From
        onto:
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
          - type: 'null'
          default: null
          description: The finished job on whose maps and scales to place these rows.
          title: Onto
        align_to:
          anyOf:
          - pattern: ^[0-9a-f]{38}$
            type: string
          - type: 'null'
          default: null
          description: The finished job whose map, cluster numbers and density scale to keep, matched
            by id.
          title: Align To
        points:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
          default: null
          description: A row of coordinates for each point.
          title: Points
        adjacency:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - $ref: '#/components/schemas/SparseRows'
          - type: 'null'
          default: null
          description: A square matrix whose row i marks those whom i lists.
          title: Adjacency
        neighbors:
          anyOf:
          - items:
              items:
                anyOf:
                - type: string
                - type: integer
                - type: 'null'
              type: array
            type: array
          - additionalProperties:
              items: {}
              type: array
            type: object
          - type: 'null'
          default: null
          description: Each vertex's list, by row number or by id; or an object of `indices` and `distances`.
          title: Neighbors
        edges:
          anyOf:
          - items:
              items:
                anyOf:
                - type: string
                - type: integer
                - type: number
              type: array
            type: array
          - type: 'null'
          default: null
          description: Source, target and maybe a value.
          title: Edges
        ids:
          anyOf:
          - items:
              anyOf:
              - type: string
              - type: integer
            type: array
          - type: 'null'
          default: null
          description: The name of each row.
          title: Ids
        labels:
          anyOf:
          - additionalProperties:
              items: {}
              type: array
            type: object
          - type: 'null'
          default: null
          description: Columns to carry into the result. One of them holds the ids.
          title: Labels
      title: JsonJob
      type: object
    LabelShare:
      title: LabelShare
      required:
      - value
      - share
      type: object
      properties:
        value:
          title: Value
          type: string
        share:
          title: Share
          type: number
          description: Of the cluster's rows, from 0 to 1.
    Legend:
      title: Legend
      required:
      - scale
      type: object
      properties:
        scale:
          title: Scale
          enum:
          - categories
          - sequential
          - diverging
          type: string
        categories:
          title: Categories
          type: array
          items:
            type: string
          description: What each code from 0 stands for.
          default: []
        ends:
          title: Ends
          type: array
          items:
            $ref: '#/components/schemas/End'
          description: What the codes 0 and 252 stand for. Those between are evenly spaced.
          default: []
    LocalDimensionSummary:
      title: LocalDimensionSummary
      type: object
      properties:
        method:
          title: Method
          anyOf:
          - type: string
          - type: 'null'
        median:
          title: Median
          anyOf:
          - type: number
          - type: 'null'
        low:
          title: Low
          anyOf:
          - type: number
          - type: 'null'
          description: With `high`, the range that holds eight rows in ten.
        high:
          title: High
          anyOf:
          - type: number
          - type: 'null'
        reason:
          title: Reason
          anyOf:
          - type: string
          - type: 'null'
          description: Why there is no estimate.
    Match:
      title: Match
      required:
      - column
      - value
      - row
      - count
      type: object
      properties:
        column:
          title: Column
          type: string
        value:
          title: Value
          type: string
        row:
          title: Row
          type: integer
          description: The first that has the value.
        count:
          title: Count
          type: integer
          description: How many rows have it.
    Matches:
      title: Matches
      required:
      - matches
      type: object
      properties:
        matches:
          title: Matches
          type: array
          items:
            $ref: '#/components/schemas/Match'
    NamedRow:
      title: NamedRow
      required:
      - row
      - id
      type: object
      properties:
        row:
          title: Row
          type: integer
        id:
          title: Id
          type: string
        title:
          title: Title
          anyOf:
          - type: string
          - type: 'null'
          description: Its value in the column that was asked for as `title`.
    NamedRows:
      title: NamedRows
      required:
      - vertices
      type: object
      properties:
        vertices:
          title: Vertices
          type: array
          items:
            $ref: '#/components/schemas/NamedRow'
    Neighbor:
      title: Neighbor
      required:
      - id
      - row
      type: object
      properties:
        id:
          title: Id
          type: string
        row:
          title: Row
          type: integer
        distance:
          title: Distance
          anyOf:
          - type: number
          - type: 'null'
          description: Present where distances are known.
        rank:
          title: Rank
          anyOf:
          - type: integer
          - type: 'null'
          description: The place in its list, from 0 for the nearest. Present where the order is known.
        confidence:
          title: Confidence
          anyOf:
          - type: number
          - type: 'null'
          description: Present where the direction was recovered.
    Options:
      title: Options
      type: object
      properties:
        compute:
          title: Compute
          minItems: 1
          type: array
          items:
            enum:
            - dimension
            - density
            - directed
            - embedding
            - eigenmap
            - clusters
            - outliers
            - local_dimension
            - all
            type: string
          description: The results to return, or `all`.
          default:
          - dimension
          - density
          - directed
          - embedding
          - eigenmap
        k:
          title: K
          anyOf:
          - minimum: 1.0
            type: integer
          - type: 'null'
          description: Neighbours per vertex, itself not counted. Measured from a graph; grows with n
            for points.
        dimension:
          title: Dimension
          anyOf:
          - maximum: 1000
            minimum: 0.5
            type: number
          - type: 'null'
          description: The intrinsic dimension, if you know it. Estimated otherwise.
        n_components:
          title: N Components
          maximum: 64
          minimum: 1.0
          type: integer
          description: Columns of the embedding and of the eigenmap.
          default: 2
        metric:
          title: Metric
          enum:
          - euclidean
          - cosine
          - haversine
          type: string
          description: How to compare points. `haversine` takes longitude and latitude in degrees.
          default: euclidean
        distances:
          title: Distances
          anyOf:
          - enum:
            - ignore
            - rank
            - plain
            - squared
            - cosine
            - similarity
            type: string
          - type: 'null'
          description: 'What a graph''s values are: `plain`, `squared`, `cosine` (1 − similarity) or `similarity`.

            `rank` uses only the order of each list, and `ignore` the links alone. The default is `plain`

            for points, and for a graph `rank` if its order tells nearness.'
        dimension_method:
          title: Dimension Method
          enum:
          - auto
          - overlap
          - doubling
          - distance
          type: string
          description: '`auto` is `distance` where distances are known, else `overlap`.'
          default: auto
        density_method:
          title: Density Method
          enum:
          - auto
          - balance
          - path
          - distance
          type: string
          description: '`auto` is `distance` where distances are known, else `balance`.'
          default: auto
        direction_method:
          title: Direction Method
          enum:
          - auto
          - shared
          - learned
          - ordinal
          type: string
          description: How to recover who lists whom from an undirected graph.
          default: auto
        embedding_method:
          title: Embedding Method
          enum:
          - auto
          - mds
          - ordinal
          - tsne
          type: string
          description: '`auto` chooses by the dimension and by the share of neighbours that each map keeps.'
          default: auto
        laplacian:
          title: Laplacian
          enum:
          - normalized
          - unnormalized
          type: string
          description: The eigenmap solves Lf = λDf if `normalized`, else Lf = λf, with L = D − W.
          default: normalized
        sweep:
          title: Sweep
          maxItems: 16
          type: array
          items:
            minimum: 1.0
            type: integer
          description: Further values of k at which to compute the eigenmap. Needs points or distances.
          default: []
        resolution:
          title: Resolution
          maximum: 100
          minimum: 0.01
          type: number
          description: Above 1 gives more clusters, and below 1 fewer.
          default: 1.0
        compare:
          title: Compare
          anyOf:
          - minLength: 1
            type: string
          - type: 'null'
          description: 'A label with two values: find where the second, in sorted order, is denser than
            the first.

            It brings the clusters with it.'
        image_shape:
          title: Image Shape
          anyOf:
          - pattern: ^[1-9][0-9]{0,3}x[1-9][0-9]{0,3}$
            type: string
          - type: 'null'
          description: Height x width, such as `8x8`, if each point is an image that the viewer should
            show.
        seed:
          title: Seed
          maximum: 4294967295
          minimum: 0.0
          type: integer
          description: The same input, options, version and machine give the same result.
          default: 0
        kind:
          title: Kind
          anyOf:
          - enum:
            - points
            - adjacency
            - neighbors
            - edges
            type: string
          - type: 'null'
          description: What the file holds. Recognised from its content by default.
        key:
          title: Key
          anyOf:
          - type: string
          - type: 'null'
          description: The array to read from a file that holds several, such as `I` or `obsm/X_pca`.
        distance_key:
          title: Distance Key
          anyOf:
          - type: string
          - type: 'null'
          description: The array or column that holds the distances.
        delimiter:
          title: Delimiter
          anyOf:
          - maxLength: 2
            minLength: 1
            type: string
          - type: 'null'
          description: The character between the cells of a text file. Recognised by default.
        id_column:
          title: Id Column
          anyOf:
          - type: string
          - type: 'null'
          description: The column that names each row.
        source_column:
          title: Source Column
          anyOf:
          - type: string
          - type: 'null'
          description: The column of an edge list that says who lists.
        target_column:
          title: Target Column
          anyOf:
          - type: string
          - type: 'null'
          description: The column of an edge list that says who is listed.
        label_columns:
          title: Label Columns
          type: array
          items:
            type: string
          description: Columns of the input to carry into the result.
          default: []
      additionalProperties: false
      description: What to compute, by which method, and how to read the input.
    OutliersSummary:
      title: OutliersSummary
      type: object
      properties:
        method:
          title: Method
          anyOf:
          - type: string
          - type: 'null'
          description: 'What the score reads: `distances`, `links`, or in a graph that has no density
            `degree`.'
        strangest:
          title: Strangest
          type: array
          items:
            $ref: '#/components/schemas/Stray'
          description: The ten highest scores.
          default: []
        duplicate_groups:
          title: Duplicate Groups
          anyOf:
          - type: integer
          - type: 'null'
          description: How many sets of equal rows there are. Null if the input cannot show them.
        duplicate_rows:
          title: Duplicate Rows
          anyOf:
          - type: integer
          - type: 'null'
          description: How many rows those sets hold in all.
    PlacedSummary:
      title: PlacedSummary
      required:
      - onto_vertices
      type: object
      properties:
        onto_vertices:
          title: Onto Vertices
          type: integer
        unplaced:
          title: Unplaced
          type: integer
          description: How many new rows list no known id. All their values are null.
          default: 0
        unknown_ids:
          title: Unknown Ids
          type: integer
          description: How many distinct listed ids the old result does not have.
          default: 0
        first_unknown_ids:
          title: First Unknown Ids
          type: array
          items:
            type: string
          description: Up to twenty of them.
          default: []
      description: '`input` describes the new rows. The stages'' sections are those of the result beneath.'
    Problem:
      title: Problem
      required:
      - type
      - title
      - status
      - detail
      - code
      - retryable
      type: object
      properties:
        type:
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          title: Detail
          type: string
          description: Names the value at fault and the remedy.
        code:
          title: Code
          type: string
          description: Stable, so programs may branch on it.
        retryable:
          title: Retryable
          type: boolean
          description: Whether the same request can succeed later.
      description: What went wrong, and what to do about it.
    Progress:
      title: Progress
      required:
      - stage
      - fraction
      type: object
      properties:
        stage:
          title: Stage
          type: string
        fraction:
          title: Fraction
          type: number
      description: The stage that is running, and the finished share of the whole job.
    Readiness:
      title: Readiness
      required:
      - checks
      type: object
      properties:
        status:
          title: Status
          type: string
          default: ok
          const: ok
        checks:
          $ref: '#/components/schemas/Checks'
    Recall:
      title: Recall
      required:
      - recall
      type: object
      properties:
        recall:
          title: Recall
          anyOf:
          - type: number
          - type: 'null'
          description: Measured on up to 2,000 vertices. Null for a result with more than a million.
    Role:
      title: Role
      enum:
      - id
      - measure
      - detail
      - category
      - layout
      - label
      type: string
      description: What a column of the vertex table is for.
    Row:
      title: Row
      required:
      - row
      - vertex
      - lists
      - listed_by
      - labels
      - copy_of
      type: object
      properties:
        row:
          title: Row
          type: integer
          description: Its position in the vertex table, from 0.
        vertex:
          title: Vertex
          type: object
          additionalProperties: true
          description: Its value in each column.
        lists:
          title: Lists
          type: array
          items:
            $ref: '#/components/schemas/Neighbor'
          description: Nearest first, where distances or ranks are known.
        listed_by:
          title: Listed By
          type: array
          items:
            $ref: '#/components/schemas/Neighbor'
          description: A copy of a point is listed by all who list the first row with that point.
        labels:
          title: Labels
          type: object
          additionalProperties:
            anyOf:
            - type: string
            - type: 'null'
          description: Its labels as exact text, since many JSON parsers round large numbers.
        copy_of:
          anyOf:
          - $ref: '#/components/schemas/NamedRow'
          - type: 'null'
          description: The first row with the same point, which lists name in place of this one.
    SearchSummary:
      title: SearchSummary
      required:
      - exact
      - recall
      type: object
      properties:
        exact:
          title: Exact
          type: boolean
        recall:
          title: Recall
          type: number
          description: The share of the true neighbours that was found, measured on a sample unless `exact`.
      description: How the neighbours of points were found.
    SparseRows:
      description: A square matrix in compressed sparse row form.
      properties:
        indptr:
          items:
            type: integer
          title: Indptr
          type: array
        indices:
          items:
            type: integer
          title: Indices
          type: array
        data:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          default: null
          title: Data
      required:
      - indptr
      - indices
      title: SparseRows
      type: object
    Spread:
      title: Spread
      required:
      - counts
      type: object
      properties:
        counts:
          title: Counts
          type: array
          items:
            type: integer
          description: Of the values in 40 equal bins from `low` to `high`.
        low:
          title: Low
          anyOf:
          - type: number
          - type: 'null'
        high:
          title: High
          anyOf:
          - type: number
          - type: 'null'
        lowest:
          title: Lowest
          type: array
          items:
            $ref: '#/components/schemas/Extreme'
          default: []
        highest:
          title: Highest
          type: array
          items:
            $ref: '#/components/schemas/Extreme'
          description: Up to 24 at either end, the most extreme first.
          default: []
    Status:
      title: Status
      enum:
      - queued
      - running
      - succeeded
      - failed
      - cancelled
      type: string
    Stray:
      title: Stray
      required:
      - id
      - outlier_score
      type: object
      properties:
        id:
          title: Id
          type: string
        outlier_score:
          title: Outlier Score
          type: number
    Summary:
      title: Summary
      required:
      - input
      type: object
      properties:
        input:
          $ref: '#/components/schemas/InputSummary'
        dimension:
          anyOf:
          - $ref: '#/components/schemas/DimensionSummary'
          - type: 'null'
        density:
          anyOf:
          - $ref: '#/components/schemas/DensitySummary'
          - type: 'null'
        directed:
          anyOf:
          - $ref: '#/components/schemas/DirectedSummary'
          - type: 'null'
        embedding:
          anyOf:
          - $ref: '#/components/schemas/EmbeddingSummary'
          - type: 'null'
        eigenmap:
          anyOf:
          - $ref: '#/components/schemas/EigenmapSummary'
          - type: 'null'
        clusters:
          anyOf:
          - $ref: '#/components/schemas/ClustersSummary'
          - type: 'null'
        outliers:
          anyOf:
          - $ref: '#/components/schemas/OutliersSummary'
          - type: 'null'
        local_dimension:
          anyOf:
          - $ref: '#/components/schemas/LocalDimensionSummary'
          - type: 'null'
        compare:
          anyOf:
          - $ref: '#/components/schemas/CompareSummary'
          - type: 'null'
        placed:
          anyOf:
          - $ref: '#/components/schemas/PlacedSummary'
          - type: 'null'
        aligned:
          anyOf:
          - $ref: '#/components/schemas/AlignedSummary'
          - type: 'null'
        warnings:
          title: Warnings
          type: array
          items:
            $ref: '#/components/schemas/Caveat'
          default: []
      description: A section is null if its stage did not run.
    SweepStep:
      title: SweepStep
      required:
      - k
      - eigenvalues
      type: object
      properties:
        k:
          title: K
          type: integer
        eigenvalues:
          title: Eigenvalues
          type: array
          items:
            type: number
    Unreadiness:
      properties:
        type:
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          description: Names the value at fault and the remedy.
          title: Detail
          type: string
        code:
          description: Stable, so programs may branch on it.
          title: Code
          type: string
        retryable:
          description: Whether the same request can succeed later.
          title: Retryable
          type: boolean
        checks:
          $ref: '#/components/schemas/Checks'
      required:
      - type
      - title
      - status
      - detail
      - code
      - retryable
      - checks
      title: Unreadiness
      type: object
    UploadJob:
      additionalProperties: false
      description: A file, with options as fields. Lists are comma-separated or repeated.
      properties:
        compute:
          default:
          - dimension
          - density
          - directed
          - embedding
          - eigenmap
          description: The results to return, or `all`.
          items:
            enum:
            - dimension
            - density
            - directed
            - embedding
            - eigenmap
            - clusters
            - outliers
            - local_dimension
            - all
            type: string
          minItems: 1
          title: Compute
          type: array
        k:
          description: Neighbours per vertex, itself not counted. Measured from a graph; grows with n
            for points.
          title: K
          minimum: 1
          type: integer
        dimension:
          description: The intrinsic dimension, if you know it. Estimated otherwise.
          title: Dimension
          maximum: 1000
          minimum: 0.5
          type: number
        n_components:
          default: 2
          description: Columns of the embedding and of the eigenmap.
          maximum: 64
          minimum: 1
          title: N Components
          type: integer
        metric:
          default: euclidean
          description: How to compare points. `haversine` takes longitude and latitude in degrees.
          enum:
          - euclidean
          - cosine
          - haversine
          title: Metric
          type: string
        distances:
          description: 'What a graph''s values are: `plain`, `squared`, `cosine` (1 − similarity) or `similarity`.

            `rank` uses only the order of each list, and `ignore` the links alone. The default is `plain`

            for points, and for a graph `rank` if its order tells nearness.'
          title: Distances
          enum:
          - ignore
          - rank
          - plain
          - squared
          - cosine
          - similarity
          type: string
        dimension_method:
          default: auto
          description: '`auto` is `distance` where distances are known, else `overlap`.'
          enum:
          - auto
          - overlap
          - doubling
          - distance
          title: Dimension Method
          type: string
        density_method:
          default: auto
          description: '`auto` is `distance` where distances are known, else `balance`.'
          enum:
          - auto
          - balance
          - path
          - distance
          title: Density Method
          type: string
        direction_method:
          default: auto
          description: How to recover who lists whom from an undirected graph.
          enum:
          - auto
          - shared
          - learned
          - ordinal
          title: Direction Method
          type: string
        embedding_method:
          default: auto
          description: '`auto` chooses by the dimension and by the share of neighbours that each map keeps.'
          enum:
          - auto
          - mds
          - ordinal
          - tsne
          title: Embedding Method
          type: string
        laplacian:
          default: normalized
          description: The eigenmap solves Lf = λDf if `normalized`, else Lf = λf, with L = D − W.
          enum:
          - normalized
          - unnormalized
          title: Laplacian
          type: string
        sweep:
          default: []
          description: Further values of k at which to compute the eigenmap. Needs points or distances.
          items:
            minimum: 1
            type: integer
          maxItems: 16
          title: Sweep
          type: array
        resolution:
          default: 1.0
          description: Above 1 gives more clusters, and below 1 fewer.
          maximum: 100
          minimum: 0.01
          title: Resolution
          type: number
        compare:
          description: 'A label with two values: find where the second, in sorted order, is denser than
            the first.

            It brings the clusters with it.'
          title: Compare
          minLength: 1
          type: string
        image_shape:
          description: Height x width, such as `8x8`, if each point is an image that the viewer should
            show.
          title: Image Shape
          pattern: ^[1-9][0-9]{0,3}x[1-9][0-9]{0,3}$
          type: string
        seed:
          default: 0
          description: The same input, options, version and machine give the same result.
          maximum: 4294967295
          minimum: 0
          title: Seed
          type: integer
        kind:
          description: What the file holds. Recognised from its content by default.
          title: Kind
          enum:
          - points
          - adjacency
          - neighbors
          - edges
          type: string
        key:
          description: The array to read from a file that holds several, such as `I` or `obsm/X_pca`.
          title: Key
          type: string
        distance_key:
          description: The array or column that holds the distances.
          title: Distance Key
          type: string
        delimiter:
          description: The character between the cells of a text file. Recognised by default.
          title: Delimiter
          maxLength: 2
          minLength: 1
          type: string
        id_column:
          description: The column that names each row.
          title: Id Column
          type: string
        source_column:
          description: The column of an edge list that says who lists.
          title: Source Column
          type: string
        target_column:
          description: The column of an edge list that says who is listed.
          title: Target Column
          type: string
        label_columns:
          default: []
          description: Columns of the input to carry into the result.
          items:
            type: string
          title: Label Columns
          type: array
        name:
          description: To find the job by. The default is the name of the file.
          title: Name
          maxLength: 200
          minLength: 1
          type: string
        tags:
          default: []
          description: To find the job by.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Tags
          type: array
        source:
          description: 'In place of data: `s3://bucket/key`, a file or a folder of parts, under `HOPMAP_SOURCES`.'
          title: Source
          maxLength: 1024
          type: string
        keep_input:
          default: false
          description: Keep the input until the job is deleted, for `input_from` and for placing points.
          title: Keep Input
          type: boolean
        input_from:
          description: 'In place of data: the job whose kept input to run with these options.'
          title: Input From
          pattern: ^[0-9a-f]{38}$
          type: string
        onto:
          description: The finished job on whose maps and scales to place these rows.
          title: Onto
          pattern: ^[0-9a-f]{38}$
          type: string
        align_to:
          description: The finished job whose map, cluster numbers and density scale to keep, matched
            by id.
          title: Align To
          pattern: ^[0-9a-f]{38}$
          type: string
        file:
          description: Points or a graph, in any supported format. Repeat it for the parts of one table.
          format: binary
          title: File
          type: string
        ids:
          description: A file with the name of each row.
          format: binary
          title: Ids
          type: string
        labels:
          description: A table keyed by id, whose columns are carried into the result.
          format: binary
          title: Labels
          type: string
      title: UploadJob
      type: object
    Vertex:
      title: Vertex
      required:
      - row
      - vertex
      - lists
      - listed_by
      type: object
      properties:
        row:
          title: Row
          type: integer
          description: Its position in the vertex table, from 0.
        vertex:
          title: Vertex
          type: object
          additionalProperties: true
          description: Its value in each column.
        lists:
          title: Lists
          type: array
          items:
            $ref: '#/components/schemas/Neighbor'
          description: Nearest first, where distances or ranks are known.
        listed_by:
          title: Listed By
          type: array
          items:
            $ref: '#/components/schemas/Neighbor'
          description: A copy of a point is listed by all who list the first row with that point.
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: '`HOPMAP_API_TOKEN`, or a team''s'
tags:
- name: jobs
- name: results
- name: viewing
  description: A result by row number, for interactive use.
- name: examples
  description: Inputs to try.
- name: operations
security:
- token: []
- {}
